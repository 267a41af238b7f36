//! Errors as HTTP responses.

use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};

use crate::backend::wire;
use crate::model::{Error, ErrorCode, words};

impl IntoResponse for wire::Response {
    fn into_response(self) -> Response {
        let status = self.error.as_ref().map_or(StatusCode::OK, |error| status(error.code));
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some([(WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => Some([(RETRY_AFTER, "1")]),
            _ => None,
        };
        (status, advice, Json(self)).into_response()
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        wire::Response { error: Some(self), ..wire::Response::default() }.into_response()
    }
}

fn status(code: ErrorCode) -> StatusCode {
    match code {
        code if code.is_refusal() => StatusCode::CONFLICT,
        ErrorCode::Unauthorized => StatusCode::UNAUTHORIZED,
        ErrorCode::NotFound => StatusCode::NOT_FOUND,
        ErrorCode::LimitExceeded => StatusCode::PAYLOAD_TOO_LARGE,
        ErrorCode::RateLimited => StatusCode::TOO_MANY_REQUESTS,
        ErrorCode::LedgerBusy | ErrorCode::LedgerUnreachable => StatusCode::SERVICE_UNAVAILABLE,
        ErrorCode::Io | ErrorCode::LedgerCorrupt | ErrorCode::LedgerReadOnly => {
            StatusCode::INTERNAL_SERVER_ERROR
        }
        _ => StatusCode::BAD_REQUEST,
    }
}

pub async fn no_route(uri: Uri) -> Error {
    let path = words::shortened(uri.path(), 64);
    Error::new(ErrorCode::NotFound, format!("Elbow {} serves nothing at {path}", wire::VERSION))
        .hint("its API is under /v1".to_owned())
}

pub async fn no_method(method: Method, uri: Uri) -> impl IntoResponse {
    let method = words::shortened(method.as_str(), 16);
    (StatusCode::METHOD_NOT_ALLOWED, Error::bad_input(format!("{} does not take {method}", uri.path())))
}
