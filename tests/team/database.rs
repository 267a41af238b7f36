//! Several servers on one PostgreSQL.

use std::thread;

use elbow::backend::{Backend, Postgres, Store};
use elbow::model::ErrorCode;
use elbow::model::ledger::{Caller, Heartbeat, Overview, TakeLock};

use crate::postgres::{Cluster, program};
use crate::raw::*;
use crate::team::*;

#[test]
fn servers_start_together_and_refuse_tables_from_a_newer_one() {
    let cluster = Cluster::start();
    let open = || Postgres::new(&cluster.url).unwrap().spaces();
    thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| assert_eq!(open(), Ok(Vec::new()))))));
    let team = Team::start(Some(cluster.url.clone()), &[]);
    let ana = team.member("ana");
    cluster.sql("UPDATE elbow_format SET format = 99");
    assert_eq!(open().unwrap_err().code, ErrorCode::VersionMismatch);
    assert_eq!(ana.json(2, &["lock", "cart.py"])["error"]["code"], "VERSION_MISMATCH");
}

#[test]
fn a_dump_restores_into_the_database_that_it_came_from() {
    let cluster = Cluster::start();
    let mut team = Team::start(Some(cluster.url.clone()), &[]);
    let ana = team.member("ana");
    ana.json(0, &["lock", "cart.py:total"]);
    cluster.run(
        "pg_dump",
        &["--clean", "--if-exists", "--table", "elbow_*", "--file", "backup.sql", &cluster.url],
    );
    ana.json(0, &["lock", "cart.py:tax"]);
    team.server.kill();
    cluster.run("psql", &["--single-transaction", "--file", "backup.sql", &cluster.url]);
    team.restart();
    assert_eq!(locks(&ana), ["ana cart.py:total"]);
}

#[test]
fn requests_that_share_a_commit_stay_in_their_own_spaces() {
    let cluster = Cluster::start();
    for database in [None, Some(cluster.url.clone())] {
        let team = Team::start(database, &["--rate", "100000"]);
        // More spaces than the server has connections, with three writers in each.
        let clients: Vec<_> = (0..18)
            .map(|number| {
                client(&team.server.url, &team.token(&format!("p{number}"), &format!("s{}", number % 6)))
            })
            .collect();
        let caller = Caller { key: "key".into(), ..Caller::default() };
        let write = |number: usize, client: &dyn Backend| {
            for turn in 0..10 {
                let symbols = vec![format!("s{}/p{number}-{turn}.py", number % 6).parse().unwrap()];
                client.ask(&caller, TakeLock { symbols, ..TakeLock::default() }).unwrap();
            }
        };
        thread::scope(|scope| {
            for (number, client) in clients.iter().enumerate() {
                scope.spawn(move || write(number, client));
            }
        });
        for (number, client) in clients[..6].iter().enumerate() {
            let locks = <dyn Backend>::ask(client, &caller, Overview).unwrap().answer.locks;
            assert_eq!(locks.len(), 30);
            assert!(locks.iter().all(|lease| lease.symbol.path.as_str().starts_with(&format!("s{number}/"))));
        }
    }
}

#[test]
fn changes_reach_another_servers_clients_without_a_notification_and_after_a_crash() {
    let cluster = Cluster::start();
    let team = Team::start(Some(cluster.url.clone()), &[]);
    let (ana, other, token) = (team.member("ana"), team.serve("127.0.0.1:0"), team.token("bo", "shop"));
    let mut events = Events::open(&other, &token, 0);
    eventually(|| cluster.sql("SELECT count(*) FROM pg_stat_activity WHERE query = 'LISTEN elbow'") == "1");
    ana.json(0, &["lock", "cart.py:total"]);
    events.until("cart.py:total");

    // From here on no server can listen again, and those that work keep their connections.
    cluster.sql("CREATE DATABASE aside");
    let listeners =
        "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE query = 'LISTEN elbow'";
    let aside = |sql: &str| cluster.run("psql", &["-XAtc", sql, &cluster.url.replace("/postgres", "/aside")]);
    aside("ALTER DATABASE postgres ALLOW_CONNECTIONS false");
    assert_eq!(aside(listeners), "t");
    ana.json(0, &["lock", "cart.py:tax"]);
    let cursor = events.until("cart.py:tax")["cursor"].as_u64().unwrap();
    aside("ALTER DATABASE postgres ALLOW_CONNECTIONS true");

    cluster.kill();
    assert_eq!(get(&other, "/health", "").0, 503);
    events.by_ref().for_each(drop);
    cluster.recover();
    ana.json(0, &["declare", "--description", "After the crash"]);
    let missed = Events::open(&other, &token, cursor).next().unwrap();
    assert!(missed["whole"] == false && missed.to_string().contains("After the crash"), "{missed}");
    assert_eq!(locks(&ana).len(), 2);
}

#[test]
fn a_certificate_is_checked_unless_the_database_is_on_this_machine() {
    let cluster = Cluster::start();
    let (certificate, key) = ("data/server.crt", "data/server.key");
    cluster.run("openssl", &[&SELF_SIGNED[..], &["-out", certificate, "-keyout", key]].concat());
    cluster.sql("ALTER SYSTEM SET ssl = on");
    cluster.kill();
    cluster.recover();
    let team = Team::start(Some(cluster.url.clone()), &[]);
    let backend: &dyn Backend = &client(&team.server.url, &team.token("ana", "shop"));
    assert_eq!(backend.ask(&Caller::default(), Heartbeat).unwrap().me, "ana");

    let url = format!("{}?sslmode=require", cluster.url.replace("elbow@", "elbow:hunter2@"));
    let list = || team.sandbox.main.elbow_command(&["token", "list", "--database", &url]);
    let refusal = String::from_utf8(list().output().unwrap().stderr).unwrap();
    assert!(refusal.contains("certificate") && !refusal.contains("hunter2"), "{refusal}");
    let trusted = list().env("SSL_CERT_FILE", cluster.folder.join(certificate)).output().unwrap();
    assert!(trusted.status.success(), "{trusted:?}");

    let folder = cluster.folder.display();
    let with = |options: &str| {
        team.sandbox.main.elbow(&["token", "list", "--database", &format!("{}?{options}", cluster.url)])
    };
    let named = with(&format!("sslrootcert={folder}/{certificate}&sslmode=verify-full"));
    assert!(named.code == 0 && named.stdout.contains("ana"), "{named:?}");
    cluster.run("openssl", &[&SELF_SIGNED[..], &["-out", "other.crt", "-keyout", "other.key"]].concat());
    for (options, cause) in [
        (format!("sslrootcert={folder}/other.crt"), "certificate"),
        (format!("sslrootcert={folder}/other.key"), "holds no certificate"),
        ("sslrootcert=missing.pem".to_owned(), "`missing.pem`, which `sslrootcert` names"),
        ("sslcert=me.pem".to_owned(), "Elbow takes `sslmode` and `sslrootcert`"),
    ] {
        let refused = with(&options);
        assert!(refused.code == 2 && refused.stderr.contains(cause), "{refused:?}");
    }
}

const SELF_SIGNED: [&str; 11] = [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-noenc",
    "-subj",
    "/CN=test",
    "-addext",
    "subjectAltName=IP:127.0.0.1",
    "-addext",
    "basicConstraints=CA:FALSE",
];

#[test]
fn https_works_with_a_certificate_that_the_system_trusts_and_with_no_other() {
    use rustls::pki_types::pem::PemObject;
    use rustls::pki_types::{CertificateDer, PrivateKeyDer};

    let team = Team::new();
    let (ana, token) = (team.clone_as("ana"), team.token("ana", "shop"));
    let (certificate, key) = (team.sandbox.root.join("tls.crt"), team.sandbox.root.join("tls.key"));
    let mut openssl = ana.command(program("openssl"));
    assert!(
        openssl
            .args(SELF_SIGNED)
            .arg("-out")
            .arg(&certificate)
            .arg("-keyout")
            .arg(&key)
            .output()
            .unwrap()
            .status
            .success()
    );
    #[allow(deprecated, reason = "it takes the one provider that is built in")]
    let config = rustls::ServerConfig::builder().with_no_client_auth();
    let chain = vec![CertificateDer::from_pem_file(&certificate).unwrap()];
    let config = std::sync::Arc::new(
        config.with_single_cert(chain, PrivateKeyDer::from_pem_file(key).unwrap()).unwrap(),
    );
    let server = team.server.address().to_owned();
    let url = mock(move |socket| {
        let mut tls =
            rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), socket);
        while let Some(request) = read_message(&mut tls) {
            std::io::Write::write_all(&mut tls, exchange(&server, &request).as_bytes()).unwrap();
        }
    });
    let url = url.replace("http:", "https:");
    let untrusted = join(&ana, &token, &[&url]);
    assert!(untrusted.code == 2 && untrusted.stderr.contains("certificate"), "{untrusted:?}");
    for args in [["join", &url], ["lock", "cart.py"]] {
        let mut command = ana.elbow_command(&args);
        let output = command.env("ELBOW_TOKEN", &token).env("SSL_CERT_FILE", &certificate).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}
