//! A team server's URL, checked before anything is sent to it.

use std::fmt::{self, Display};

use reqwest::Url;

use crate::backend::is_loopback;
use crate::model::{Error, Result};

/// A token may travel to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Address(Url);

impl Address {
    /// With `allow_http`, the user accepts that the token crosses a network in the clear.
    pub fn new(text: &str, allow_http: bool) -> Result<Self> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let is_bare = |url: &Url| {
            url.username().is_empty() && url.password().or(url.query()).or(url.fragment()).is_none()
        };
        // The text may hold a password or a token, so no message repeats it.
        let address = url.filter(is_bare).map(Self).ok_or_else(|| {
            Error::bad_input("that is not a team server's URL")
                .hint("write it like https://elbow.example.com, with no user, query or fragment".to_owned())
        })?;
        if !address.is_encrypted() && !address.is_loopback() && !allow_http {
            let message =
                format!("{address} is plain HTTP, so your token would cross the network in the clear");
            return Err(Error::bad_input(message)
                .hint("use https://, or pass --allow-http if you trust the network".to_owned()));
        }
        Ok(address)
    }

    pub fn is_encrypted(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub fn is_loopback(&self) -> bool {
        self.0.host_str().is_some_and(is_loopback)
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_unless_allowed() {
        for url in ["http://localhost:1", "http://127.0.0.1/", "http://[::1]:1", "https://a.example/elbow/"] {
            assert_eq!(Address::new(url, false).unwrap().to_string(), url.trim_end_matches('/'));
        }
        for url in ["http://a.example", "http://localhost.a.example", "http://127.0.0.1.a.example"] {
            assert!(Address::new(url, false).unwrap_err().message.contains("in the clear"), "{url}");
            assert!(Address::new(url, true).is_ok(), "{url}");
        }
        for url in
            ["", "a.example:7420", "ftp://a.example", "http://localhost@a.example", "https://a.example?t"]
        {
            assert!(Address::new(url, true).is_err(), "{url}");
        }
    }
}
