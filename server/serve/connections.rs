//! Accepting connections, the steps that every request goes through, and shutting down.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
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
use tokio::net::TcpListener;
use tokio::sync::watch;
use tower::ServiceExt;

use super::App;
use crate::backend::wire;
use crate::model::{ErrorCode, OrError, Result, limits};

pub async fn serve(
    listener: std::net::TcpListener,
    routes: Router,
    app: Arc<App>,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    let mut listener = TcpListener::from_std(listener).or_error(ErrorCode::Io, "start the server")?;
    let (closing, mut stop) = (watch::Sender::new(()), pin!(stop));
    loop {
        let (socket, peer) = tokio::select! {
            biased;
            () = &mut stop => break,
            accepted = Listener::accept(&mut listener) => accepted,
        };
        let _ = socket.set_nodelay(true);
        let (routes, app, mut closing) = (routes.clone(), app.clone(), closing.subscribe());
        tokio::spawn(async move {
            let service = service_fn(|request| answer(request, peer, &routes, &app));
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(limits::SERVER_READ_MAX);
            let mut connection = pin!(http.serve_connection(TokioIo::new(socket), service));
            tokio::select! {
                biased;
                _ = &mut connection => return,
                _ = closing.changed() => connection.as_mut().graceful_shutdown(),
            }
            let _ = connection.await;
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
