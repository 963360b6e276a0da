//! A request that was not carried out, as `{"error": "…"}`.

use std::fmt::Display;

use axum::Json;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::runs::Missing;
use crate::store;

#[derive(Debug, thiserror::Error)]
#[error("{1}")]
pub(super) struct Failure(pub StatusCode, pub String);

impl Failure {
    pub fn bad_request(why: impl Display) -> Self {
        Self(StatusCode::BAD_REQUEST, why.to_string())
    }

    pub fn internal(why: impl Display) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, why.to_string())
    }

    pub async fn no_such_path() -> Self {
        Self(StatusCode::NOT_FOUND, "Nothing is here. Try /status, /healthz, /metrics or /api/executions.".to_owned())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = (self.0, Json(json!({"error": self.1}))).into_response();
        if self.0 == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl From<Missing> for Failure {
    fn from(missing: Missing) -> Self {
        let status = match missing {
            Missing::Unknown(_) => StatusCode::NOT_FOUND,
            Missing::Expired(_) => StatusCode::GONE,
            Missing::Unwritten(..) => StatusCode::SERVICE_UNAVAILABLE,
            Missing::Unreadable(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self(status, missing.to_string())
    }
}

impl From<store::Error> for Failure {
    fn from(error: store::Error) -> Self {
        Self::internal(error)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        let has_expired = error.kind() == std::io::ErrorKind::NotFound;
        if has_expired {
            Self(StatusCode::GONE, format!("The output breaks off: {error}."))
        } else {
            Self::internal(error)
        }
    }
}

impl From<QueryRejection> for Failure {
    fn from(rejection: QueryRejection) -> Self {
        Self::bad_request(rejection.body_text())
    }
}

impl From<PathRejection> for Failure {
    fn from(rejection: PathRejection) -> Self {
        Self::bad_request(rejection.body_text())
    }
}
