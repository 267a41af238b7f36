//! The board: a live page for whoever watches the agents. Its files hold no data, and all data needs a token.

mod api;
mod source;

use std::sync::Arc;

use axum::Router;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::response::Redirect;
use axum::routing::get;

use super::App;

pub const PATH: &str = "/board/";

/// Nothing inline, nothing from elsewhere, and no way to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const SCRIPT: &str = "text/javascript; charset=utf-8";

const FILES: [(&str, &str, &str); 10] = [
    ("", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("board.css", "text/css; charset=utf-8", include_str!("page/board.css")),
    ("icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("main.js", SCRIPT, include_str!("page/main.js")),
    ("server.js", SCRIPT, include_str!("page/server.js")),
    ("dom.js", SCRIPT, include_str!("page/dom.js")),
    ("landing.js", SCRIPT, include_str!("page/landing.js")),
    ("lanes.js", SCRIPT, include_str!("page/lanes.js")),
    ("claims.js", SCRIPT, include_str!("page/claims.js")),
    ("talk.js", SCRIPT, include_str!("page/talk.js")),
];

pub(super) fn routes() -> Router<Arc<App>> {
    // Relative, so that it also works behind a proxy that adds a prefix.
    let to_page = || get(async || Redirect::temporary(&PATH[1..]));
    let routes = api::routes().route("/", to_page()).route("/board", to_page());
    FILES.into_iter().fold(routes, |routes, (name, kind, text)| {
        let headers = [
            (CONTENT_TYPE, kind),
            (CONTENT_SECURITY_POLICY, POLICY),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (REFERRER_POLICY, "no-referrer"),
            (CACHE_CONTROL, "no-cache"),
        ];
        routes.route(&format!("{PATH}{name}"), get(async move || (headers, text)))
    })
}
