//! Accepting connections, the steps that every request goes through, and shutting down.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use axum::serve::Listener;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio_io_timeout::TimeoutWriter;
use tower::ServiceExt;

use super::App;
use crate::backend::wire;
use crate::model::{ErrorCode, OrError, Result, limits};

/// Files that are kept back for the database, the log and the runtime.
const FILES_RESERVED: usize = 128;

/// Raises the limit on open files, which often starts at 1,024, and returns how many connections fit.
pub fn capacity() -> Result<usize> {
    let wanted = limits::SERVER_CONNECTIONS_MAX + FILES_RESERVED;
    let allowed = rlimit::increase_nofile_limit(wanted as u64);
    let files = allowed.or_error(ErrorCode::Io, "raise the limit on open files")?.min(wanted as u64) as usize;
    Ok(files - FILES_RESERVED.min(files / 2))
}

pub async fn serve(
    listener: std::net::TcpListener,
    routes: Router,
    app: Arc<App>,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    let mut listener = TcpListener::from_std(listener).or_error(ErrorCode::Io, "start the server")?;
    let (closing, mut stop) = (watch::Sender::new(()), pin!(stop));
    let places = Arc::new(Semaphore::new(app.capacity));
    loop {
        let accept = async {
            let accepted = Listener::accept(&mut listener).await;
            if places.available_permits() == 0 {
                tracing::warn!(connections = app.capacity, "the server is full, and closes idle connections");
                closing.send_replace(());
            }
            (accepted, places.clone().acquire_owned().await)
        };
        let ((socket, peer), place) = tokio::select! {
            biased;
            () = &mut stop => break,
            accepted = accept => accepted,
        };
        let connection = serve_connection(socket, peer, routes.clone(), app.clone(), closing.subscribe());
        tokio::spawn(async move {
            connection.await;
            drop(place);
        });
    }
    tracing::info!("stopping");
    drop(listener);
    closing.send_replace(());
    app.hub.end_streams();
    // A reader that has stopped reading would never finish.
    let _ = tokio::time::timeout(limits::LEDGER_WAIT_MAX, closing.closed()).await;
    Ok(())
}

/// Once `closing` fires, it finishes the request that has begun, if any, and takes no other.
async fn serve_connection(
    socket: TcpStream,
    peer: SocketAddr,
    routes: Router,
    app: Arc<App>,
    mut closing: watch::Receiver<()>,
) {
    let _ = socket.set_nodelay(true);
    let mut socket = TimeoutWriter::new(socket);
    socket.set_timeout(Some(limits::SERVER_WRITE_MAX));
    let has_asked = AtomicBool::new(false);
    let service = service_fn(|request| {
        has_asked.store(true, Ordering::Relaxed);
        answer(request, peer, &routes, &app)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits::SERVER_READ_MAX);
    let mut connection = pin!(http.serve_connection(TokioIo::new(Box::pin(socket)), service));
    tokio::select! {
        biased;
        _ = &mut connection => return,
        _ = closing.changed() => connection.as_mut().graceful_shutdown(),
    }
    // Otherwise hyper would wait for the rest of a first request's head.
    if has_asked.load(Ordering::Relaxed) {
        let _ = connection.await;
    }
}

async fn answer(
    mut request: Request<Incoming>,
    peer: SocketAddr,
    routes: &Router,
    app: &App,
) -> Result<Response, Infallible> {
    let start = Instant::now();
    request.extensions_mut().insert(ConnectInfo(peer));
    let version = request.headers().get(wire::VERSION_HEADER).map(|it| it.to_str().unwrap_or_default());
    let mut response = match wire::agree(version.unwrap_or(wire::VERSION), wire::VERSION) {
        Ok(()) => routes.clone().oneshot(request).await?,
        Err(error) => error.into_response(),
    };
    let headers = response.headers_mut();
    headers.insert(wire::VERSION_HEADER, HeaderValue::from_static(wire::VERSION));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    app.metrics.answered(response.status(), start.elapsed());
    Ok(response)
}
