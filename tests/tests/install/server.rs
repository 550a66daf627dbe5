//! A static HTTP server that keeps connections alive, has no ranges, and misbehaves on request.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Answer {
    Honest,
    Status(u16),
    /// Closes the connection halfway through the body.
    CutShort,
    /// Flips one bit.
    Damaged,
    /// Sends bytes until the client leaves.
    Endless,
}

#[derive(Debug, Default)]
pub(crate) struct Log {
    pub connections: usize,
    pub paths: Vec<String>,
}

/// Serves `folder` while `client` runs. `answer` is given a path, and how often it has been asked for before.
pub(crate) fn serve(
    folder: &Path,
    answer: impl Fn(&str, usize) -> Answer + Sync,
    client: impl FnOnce(&str),
) -> Log {
    /// Wakes the listener for the last time, even if the client has panicked.
    struct Stop<'a>(&'a TcpListener, &'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.1.store(true, Ordering::SeqCst);
            let _ = self.0.local_addr().and_then(TcpStream::connect);
        }
    }

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let (log, stopped) = (Mutex::new(Log::default()), AtomicBool::new(false));
    let (log_ref, answer) = (&log, &answer);
    thread::scope(|scope| {
        let _stop = Stop(&listener, &stopped);
        scope.spawn(|| {
            for stream in listener.incoming().take_while(|_| !stopped.load(Ordering::SeqCst)) {
                log.lock().unwrap().connections += 1;
                scope.spawn(move || drop(converse(&stream.unwrap(), folder, log_ref, answer)));
            }
        });
        client(&format!("http://{}/", listener.local_addr().unwrap()));
    });
    log.into_inner().unwrap()
}

fn converse(
    mut stream: &TcpStream,
    folder: &Path,
    log: &Mutex<Log>,
    answer: impl Fn(&str, usize) -> Answer,
) -> io::Result<()> {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    while let Some(request) = lines.next() {
        lines.find(String::is_empty);
        let path = &request.split(' ').nth(1).unwrap()[1..];
        let earlier = {
            let paths = &mut log.lock().unwrap().paths;
            paths.push(path.into());
            paths.iter().filter(|it| *it == path).count() - 1
        };
        let response = |status: u16, body: &[u8]| {
            [format!("HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n", body.len()).as_bytes(), body]
                .concat()
        };
        match (answer(path, earlier), fs::read(folder.join(path))) {
            (Answer::Status(status), _) => stream.write_all(&response(status, &[]))?,
            (_, Err(_)) => stream.write_all(&response(404, &[]))?,
            (Answer::Honest, Ok(body)) => stream.write_all(&response(200, &body))?,
            (Answer::Damaged, Ok(mut body)) => {
                *body.last_mut().unwrap() ^= 1;
                stream.write_all(&response(200, &body))?;
            }
            (Answer::CutShort, Ok(body)) => {
                let whole = response(200, &body);
                return stream.write_all(&whole[..whole.len() - body.len() / 2]);
            }
            (Answer::Endless, _) => {
                stream.write_all(b"HTTP/1.1 200 -\r\n\r\n")?;
                loop {
                    stream.write_all(&[0; 4096])?;
                }
            }
        }
    }
    Ok(())
}
