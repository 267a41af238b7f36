//! `/health` and `/metrics`. They need no token, so they show counts and never a name.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use parking_lot::{Condvar, Mutex};
use serde_json::json;

use super::App;
use crate::backend::{Sqlite, wire};

/// The upper bounds of the histogram of response times, in seconds.
const BOUNDS: [f64; 8] = [0.001, 0.005, 0.025, 0.1, 0.3, 1.0, 5.0, f64::INFINITY];

#[derive(Default)]
pub struct Metrics {
    counts: Mutex<Counts>,
    stream_opened: Condvar,
}

#[derive(Clone, Default)]
struct Counts {
    responses: BTreeMap<u16, u64>,
    within: [u64; BOUNDS.len()],
    seconds: f64,
    transactions: u64,
    failures: u64,
    streams: u64,
}

/// Counted until it is dropped.
pub struct OpenStream(Arc<Metrics>);

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/health", get(health)).route("/metrics", get(metrics))
}

async fn health(State(app): State<Arc<App>>) -> impl IntoResponse {
    let (status, word) = match app.hub.run(Sqlite::LOCAL, false, |_| Ok(())).await {
        Ok(()) => (StatusCode::OK, "ok"),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "no database"),
    };
    (status, Json(json!({ "status": word, "version": wire::VERSION })))
}

async fn metrics(State(app): State<Arc<App>>) -> impl IntoResponse {
    let Counts { responses, within, seconds, transactions, failures, streams } =
        app.metrics.counts.lock().clone();
    let mut text = String::new();
    let mut family = |name: &str, kind: &str, help: &str, samples: Vec<String>| {
        let _ = writeln!(text, "# HELP elbow_{name} {help}\n# TYPE elbow_{name} {kind}");
        samples.iter().for_each(|sample| _ = writeln!(text, "elbow_{name}{sample}"));
    };
    let by_status = responses.iter().map(|(status, count)| format!("{{status=\"{status}\"}} {count}"));
    family("responses_total", "counter", "Responses by HTTP status.", by_status.collect());
    let buckets = BOUNDS.iter().zip(within).map(|(bound, count)| {
        format!("_bucket{{le=\"{}\"}} {count}", bound.to_string().replace("inf", "+Inf"))
    });
    let totals = [format!("_sum {seconds}"), format!("_count {}", responses.values().sum::<u64>())];
    family("response_seconds", "histogram", "Time until a response starts.", buckets.chain(totals).collect());
    family("transactions_total", "counter", "Groups of requests.", vec![format!(" {transactions}")]);
    family(
        "transaction_failures_total",
        "counter",
        "Groups that the database failed.",
        vec![format!(" {failures}")],
    );
    family("streams", "gauge", "Open streams of changes.", vec![format!(" {streams}")]);
    ([(CONTENT_TYPE, "text/plain; version=0.0.4")], text)
}

impl Metrics {
    pub fn answered(&self, status: StatusCode, took: Duration) {
        let (mut counts, seconds) = (self.counts.lock(), took.as_secs_f64());
        *counts.responses.entry(status.as_u16()).or_default() += 1;
        counts.seconds += seconds;
        counts.within.iter_mut().zip(BOUNDS).for_each(|(count, bound)| *count += u64::from(seconds <= bound));
    }

    pub fn transacted(&self, succeeded: bool) {
        let mut counts = self.counts.lock();
        counts.transactions += 1;
        counts.failures += u64::from(!succeeded);
    }

    pub fn open_stream(self: &Arc<Self>) -> OpenStream {
        self.counts.lock().streams += 1;
        self.stream_opened.notify_all();
        OpenStream(self.clone())
    }

    pub fn await_stream(&self, timeout: Duration) {
        self.stream_opened.wait_while_for(&mut self.counts.lock(), |counts| counts.streams == 0, timeout);
    }

    pub fn has_streams(&self) -> bool {
        self.counts.lock().streams > 0
    }
}

impl Drop for OpenStream {
    fn drop(&mut self) {
        self.0.counts.lock().streams -= 1;
    }
}
