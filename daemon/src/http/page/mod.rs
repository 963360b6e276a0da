//! The page's files, served as they are written. They hold no data, so they need no token.

use axum::Router;
use axum::http::header;
use axum::routing::get;

macro_rules! files {
    ($kind:literal: $($name:literal),+) => {
        &[$((concat!("/", $name), $kind, include_str!($name))),+]
    };
}

/// Each one's path, media type and text.
const FILES: [&[(&str, &str, &str)]; 4] = [
    &[("/", "text/html; charset=utf-8", include_str!("index.html"))],
    files!("image/svg+xml": "icon.svg"),
    files!("text/css; charset=utf-8": "base.css", "runs.css", "detail.css"),
    files!("text/javascript; charset=utf-8": "actions.js", "address.js", "api.js", "chart.js", "connection.js",
        "copy.js", "detail.js", "dom.js", "filters.js", "finder.js", "format.js", "health.js", "keys.js", "line.js",
        "lines.js", "listing.js", "main.js", "markers.js", "navigation.js", "outcome.js", "projects.js", "replies.js",
        "row.js", "runs.js", "selection.js", "theme.js", "viewer.js"),
];

pub(super) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.into_iter().flatten().fold(Router::new(), |router, &(path, kind, text)| {
        router.route(path, get(([(header::CONTENT_TYPE, kind)], text)))
    })
}
