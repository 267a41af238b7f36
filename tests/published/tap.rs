//! Stands between a clone and the test's server, and keeps all that passes.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use elbow::model::Time;

use crate::team::Team;

pub struct Tap {
    pub url: String,
    traffic: Arc<Mutex<Vec<u8>>>,
}

impl Tap {
    /// It shifts every time that passes, so that the clone's clock seems `hours_ahead` of all others.
    pub fn before(team: &Team, hours_ahead: i64) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let tap = Self { url: format!("http://{}", listener.local_addr().unwrap()), traffic: Arc::default() };
        let (server, traffic) = (team.server.address().to_owned(), tap.traffic.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(&server) else { return };
                let up = (client.try_clone().unwrap(), server.try_clone().unwrap(), hours_ahead);
                for (from, to, hours) in [up, (server, client, -hours_ahead)] {
                    let traffic = traffic.clone();
                    thread::spawn(move || pass_on(from, to, hours, &traffic));
                }
            }
        });
        tap
    }

    pub fn seen(&self) -> String {
        String::from_utf8_lossy(&self.traffic.lock().unwrap()).into_owned()
    }
}

fn pass_on(mut from: TcpStream, mut to: TcpStream, hours: i64, traffic: &Mutex<Vec<u8>>) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    while let length @ 1.. = from.read(&mut buffer)? {
        let bytes = &mut buffer[..length];
        shift_times(bytes, hours);
        traffic.lock().unwrap().extend(&*bytes);
        to.write_all(bytes)?;
    }
    to.shutdown(Shutdown::Write)
}

/// A time is any number within a day of now.
fn shift_times(bytes: &mut [u8], hours: i64) {
    const HOUR: i64 = 3_600_000;
    for word in bytes.split_mut(|byte| !byte.is_ascii_alphanumeric()).filter(|word| word.len() == 13) {
        let number = String::from_utf8_lossy(word).parse::<i64>().ok();
        if let Some(time) = number.filter(|time| (time - Time::now().0).abs() < 24 * HOUR) {
            word.copy_from_slice((time + hours * HOUR).to_string().as_bytes());
        }
    }
}
