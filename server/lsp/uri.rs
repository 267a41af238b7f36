//! `file:` URIs. The library's own conversions misread a Windows network share.

use std::path::{Path, PathBuf};

use tower_lsp_server::ls_types::Uri;

use crate::platform::SYSTEM;

pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    let host = uri.authority().map(|authority| authority.host()).unwrap_or_default();
    let is_file = uri.scheme().as_str().eq_ignore_ascii_case("file");
    SYSTEM.path_of_uri(host, &uri.path().decode().to_string_lossy()).filter(|_| is_file).map(Into::into)
}

/// `file` is absolute.
pub fn file_uri(file: impl AsRef<Path>) -> Option<Uri> {
    SYSTEM.uri_of_path(&file.as_ref().to_string_lossy()).parse().ok()
}
