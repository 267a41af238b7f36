//! The team server's rate against Wit's daemon and pgbench, and how soon a change reaches many clients.
//!
//!     cargo bench --bench team -- [--wit CHECKOUT] [--only sqlite|postgres|fan-out]

mod connection;
#[path = "../../tests/support/postgres.rs"]
mod postgres;
#[path = "../../tests/support/served.rs"]
mod served;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use clap::Parser;
use elbow::backend::Store;
use elbow::model::Time;
use elbow::serve::tokens;
use futures_util::future::join_all;
use tokio::net::{TcpStream, UnixStream};
use tokio::sync::mpsc;

use self::connection::Connection;
use self::postgres::Cluster;
use self::served::Served;

const CLIENTS: usize = 16;

#[derive(Parser)]
struct Args {
    /// A checkout of Wit with its dependencies installed. `bun` must be on PATH
    #[arg(long)]
    wit: Option<PathBuf>,
    #[arg(long, value_parser = ["sqlite", "postgres", "fan-out"])]
    only: Option<String>,
    /// The two sides of each comparison take turns this many times
    #[arg(long, default_value_t = 5)]
    rounds: usize,
    #[arg(long, default_value_t = 3)]
    seconds: u64,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let (args, folder) = (Args::parse(), tempfile::tempdir().expect("a scratch folder"));
    let wanted = |part: &str| args.only.as_ref().is_none_or(|only| only == part);
    let (span, file) =
        (Duration::from_secs(args.seconds), |name| folder.path().join(name).display().to_string());
    // First, since the disk stalls for a while after the other parts have deleted their data.
    if wanted("fan-out") {
        let elbow = Elbow::start(&file("fan-out.db"));
        compare("1,000 and 10 followers, p99 ms", args.rounds, || elbow.fan_out(1_000), || elbow.fan_out(10));
    }
    if wanted("sqlite") {
        let elbow = Elbow::start(&file("rate.db"));
        let wit = args.wit.as_ref().map(|checkout| Wit::start(checkout, folder.path()));
        let theirs = || wit.as_ref().map_or(f64::NAN, |_| wit_pairs(folder.path(), span));
        compare("SQLite and Wit, pairs/s", args.rounds, || elbow.pairs(span), theirs);
    }
    if wanted("postgres") {
        let cluster = Cluster::start();
        let elbow = Elbow::start(&cluster.url);
        compare(
            "PostgreSQL and pgbench, writes/s",
            args.rounds,
            || 2.0 * elbow.pairs(span),
            || pgbench(&cluster, span),
        );
    }
}

fn compare(title: &str, rounds: usize, ours: impl Fn() -> f64, theirs: impl Fn() -> f64) {
    println!("{title}");
    let round = |_| {
        let (ours, theirs) = (ours(), theirs());
        println!("  {ours:10.2} {theirs:10.2} {:8.2}", ours / theirs);
        [ours, theirs, ours / theirs]
    };
    let rows: Vec<_> = (0..rounds).map(round).collect();
    let [ours, theirs, ratio] =
        [0, 1, 2].map(|column| quantile(rows.iter().map(|row| row[column]).collect(), 0.5));
    println!("  {ours:10.2} {theirs:10.2} {ratio:8.2}  medians");
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() as f64 * share) as usize]
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime").block_on(work)
}

/// How often a second all clients together get through `pair`, each waiting for its answers.
fn rate<C>(span: Duration, connect: impl AsyncFn(usize) -> C, pair: impl AsyncFn(&mut C, usize)) -> f64 {
    let start = Instant::now();
    let client = async |number| {
        let (mut connection, mut pairs) = (connect(number).await, 0);
        while start.elapsed() < span {
            pair(&mut connection, number).await;
            pairs += 1;
        }
        f64::from(pairs)
    };
    block_on(join_all((0..CLIENTS).map(client))).iter().sum::<f64>() / start.elapsed().as_secs_f64()
}

struct Wit(Child);

impl Wit {
    fn start(checkout: &Path, folder: &Path) -> Self {
        let mut bun = Command::new("bun");
        bun.arg(checkout.canonicalize().expect("Wit's checkout").join("src/daemon/index.ts"));
        bun.current_dir(folder).env("WIT_REPO_ROOT", folder).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut daemon = bun.spawn().expect("bun");
        // It prints a line once it listens.
        BufReader::new(daemon.stdout.as_mut().expect("its output")).lines().next();
        Self(daemon)
    }
}

impl Drop for Wit {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Elbow {
    server: Served,
    tokens: Vec<String>,
}

impl Elbow {
    fn start(database: &str) -> Self {
        let store = <dyn Store>::open(database).expect("the database");
        let token = |client| tokens::create(&*store, &format!("c{client}"), "bench").expect("a token").0;
        let tokens = (0..CLIENTS).map(token).collect();
        Self { server: Served::for_benchmark(database), tokens }
    }

    async fn connect(&self, client: usize) -> Connection<TcpStream> {
        let socket = TcpStream::connect(self.server.address()).await.expect("the server");
        Connection::new(socket, format!("authorization: Bearer {}\r\n", self.tokens[client % CLIENTS]))
    }

    fn pairs(&self, span: Duration) -> f64 {
        let pair = async |connection: &mut _, client| {
            ask(connection, client, "lock").await;
            ask(connection, client, "release").await;
        };
        rate(span, async |client| self.connect(client).await, pair)
    }

    /// From sending a request until a follower has read its change, over every follower of 200 changes.
    fn fan_out(&self, followers: usize) -> f64 {
        block_on(async {
            let (heard, mut arrivals) = mpsc::unbounded_channel();
            for follower in 0..followers {
                let (mut stream, heard) = (self.connect(follower).await, heard.clone());
                stream.follow("/v1/changes").await;
                tokio::spawn(async move {
                    while heard.send((stream.next_cursor().await, Instant::now())).is_ok() {}
                });
            }
            let (mut writer, mut delays) = (self.connect(0).await, Vec::new());
            for action in ["lock", "release"].repeat(100) {
                tokio::time::sleep(Duration::from_millis(10)).await;
                let start = Instant::now();
                let cursor = connection::cursor_in(&ask(&mut writer, 0, action).await);
                let all = delays.len() + followers;
                while delays.len() < all {
                    let (seen, at) = arrivals.recv().await.expect("a follower");
                    delays.extend((seen == cursor).then(|| (at - start).as_secs_f64() * 1e3));
                }
            }
            quantile(delays, 0.99)
        })
    }
}

/// With an id, as every real client sends one.
async fn ask(connection: &mut Connection<TcpStream>, client: usize, action: &str) -> String {
    let id = format!("{:012x}{:024x}", Time::now().0, fastrand::u128(..1 << 96));
    let caller = format!(r#"{{"key":"person:{client}","name":"c","worktree":"{client}/.","lane":"main"}}"#);
    let action = format!(r#"{{"{action}":{{"symbols":["src/file{client}.rs:run"]}}}}"#);
    connection.post("/v1/requests", &format!(r#"{{"id":"{id}","caller":{caller},"action":{action}}}"#)).await
}

/// Wit at its best: over its Unix socket, on files that it does not parse.
fn wit_pairs(folder: &Path, span: Duration) -> f64 {
    let connect = async |_| {
        Connection::new(
            UnixStream::connect(folder.join(".wit/daemon.sock")).await.expect("Wit"),
            String::new(),
        )
    };
    rate(span, connect, async |connection, client| {
        for method in ["lock.acquire", "lock.release"] {
            let params = format!(r#"{{"symbolPath":"src/file{client}.rs:run","sessionId":"c{client}"}}"#);
            let call = format!(
                r#"{{"jsonrpc":"2.0","witVersion":"1","id":"1","method":"{method}","params":{params}}}"#
            );
            connection.post("/rpc", &call).await;
        }
    })
}

/// Each client inserts one row in a transaction, as a prepared statement.
fn pgbench(cluster: &Cluster, span: Duration) -> f64 {
    cluster.sql("CREATE TABLE IF NOT EXISTS rows (id bigserial PRIMARY KEY, value text)");
    std::fs::write(cluster.folder.join("write.sql"), "INSERT INTO rows (value) VALUES ('x')")
        .expect("a script");
    let (clients, seconds) = (CLIENTS.to_string(), span.as_secs().to_string());
    let report = cluster.run(
        "pgbench",
        &["-n", "-M", "prepared", "-f", "write.sql", "-c", &clients, "-T", &seconds, &cluster.url],
    );
    report
        .lines()
        .find_map(|line| line.strip_prefix("tps = ")?.split(' ').next()?.parse().ok())
        .expect("a rate")
}
