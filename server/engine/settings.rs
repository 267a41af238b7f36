//! Reads `.elbow.toml`.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use crate::model::{Error, ErrorCode, OrError, Result, Settings, limits};

pub fn read_settings(file: &Path) -> Result<Settings> {
    // Opening a pipe or a terminal, to which a committed link can lead, would wait for ever.
    if file.metadata().is_ok_and(|found| !found.is_file()) {
        let message =
            format!("could not read {}: it is not a regular file, nor a link to one", Settings::FILE);
        return Err(Error::new(ErrorCode::BadSettings, message));
    }
    let mut text = String::new();
    match File::open(file)
        .and_then(|file| file.take(limits::SETTINGS_BYTES_MAX + 1).read_to_string(&mut text))
    {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Settings::default()),
        Ok(size) if size as u64 > limits::SETTINGS_BYTES_MAX => {
            let message =
                format!("{} is larger than {} KiB", Settings::FILE, limits::SETTINGS_BYTES_MAX >> 10);
            Err(Error::new(ErrorCode::LimitExceeded, message))
        }
        read => read
            .or_error(ErrorCode::BadSettings, format!("read {}", Settings::FILE))
            .and_then(|_| Settings::parse(&text)),
    }
}
