//! Paths as editors, agents and file systems spell them.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::System;

const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

impl System {
    /// The length of the drive that starts a path such as `C:\x.py`, else 0.
    pub fn drive_length(self, path: &str) -> usize {
        let rest = path.strip_prefix(r"\\?\").unwrap_or(path);
        match rest.as_bytes() {
            [letter, b':', b'\\' | b'/', ..] if self == Self::Windows && letter.is_ascii_alphabetic() => {
                path.len() - rest.len() + 2
            }
            _ => 0,
        }
    }

    /// Turns a URI's `/c:/shop` into `c:/shop`. Cursor also sends its roots in that form.
    pub fn without_slash_before_drive(self, path: &str) -> &str {
        path.strip_prefix('/').filter(|rest| self.drive_length(rest) > 0).unwrap_or(path)
    }

    /// The path of a `file:` URI, given its decoded parts. Only Windows can open one on another host.
    pub fn path_of_uri(self, host: &str, path: &str) -> Option<String> {
        let is_local = host.is_empty() || host.eq_ignore_ascii_case("localhost");
        match self {
            _ if path.is_empty() => None,
            Self::Windows if is_local => Some(self.without_slash_before_drive(path).replace('/', r"\")),
            Self::Windows => Some(format!(r"\\{host}{}", path.replace('/', r"\"))),
            _ => is_local.then(|| path.to_owned()),
        }
    }

    /// The `file:` URI of an absolute path.
    pub fn uri_of_path(self, path: &str) -> String {
        let path = match self {
            Self::Windows => {
                let path = path.replace('\\', "/");
                match ["//?/UNC/", "//?/", "//"].iter().find_map(|start| path.strip_prefix(start)) {
                    Some(shared) if self.drive_length(shared) == 0 => shared.to_owned(),
                    on_drive => format!("/{}", on_drive.unwrap_or(&path)),
                }
            }
            _ => path.to_owned(),
        };
        format!("file://{}", utf8_percent_encode(&path, ESCAPED_IN_URI))
    }

    /// A name from the disk as git stores it. On macOS, git joins each letter with its accents.
    pub fn name_in_git(self, name: &[u8]) -> Cow<'_, [u8]> {
        match str::from_utf8(name) {
            Ok(text) if self == Self::MacOs && !text.is_ascii() => {
                gix::utils::str::precompose(text.into()).into_owned().into_bytes().into()
            }
            _ => name.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::System::{Linux, MacOs, Windows};

    #[test]
    fn only_windows_has_drives() {
        let lengths =
            [r"C:\x.py", "c:/x.py:f", r"\\?\C:\x.py", "a:b", "ab:/c"].map(|it| Windows.drive_length(it));
        assert_eq!(lengths, [2, 2, 6, 0, 0]);
        assert_eq!(Linux.drive_length("c:/x.py"), 0);
        assert_eq!(Windows.without_slash_before_drive("/c:/shop"), "c:/shop");
        assert_eq!(Linux.without_slash_before_drive("/c:/shop"), "/c:/shop");
    }

    #[test]
    fn uris_name_drives_and_network_shares() {
        assert_eq!(Windows.path_of_uri("", "/c:/shop/a.py").unwrap(), r"c:\shop\a.py");
        assert_eq!(Windows.path_of_uri("server", "/share/a.py").unwrap(), r"\\server\share\a.py");
        assert_eq!(Linux.path_of_uri("localhost", "/shop").unwrap(), "/shop");
        assert_eq!(Linux.path_of_uri("server", "/share/a.py"), None);
        for (path, uri) in [
            (r"C:\my shop\a.py", "file:///C%3A/my%20shop/a.py"),
            (r"\\?\C:\a.py", "file:///C%3A/a.py"),
            (r"\\server\share\a.py", "file://server/share/a.py"),
            (r"\\?\UNC\server\share\a.py", "file://server/share/a.py"),
        ] {
            assert_eq!(Windows.uri_of_path(path), uri);
        }
        assert_eq!(Linux.uri_of_path(r"/a\b#.py"), "file:///a%5Cb%23.py");
    }

    #[test]
    fn a_decomposed_name_is_composed_only_on_macos() {
        let decomposed = "cafe\u{301}.py".as_bytes();
        assert_eq!(MacOs.name_in_git(decomposed), "caf\u{e9}.py".as_bytes());
        assert_eq!(Linux.name_in_git(decomposed), decomposed);
    }
}
