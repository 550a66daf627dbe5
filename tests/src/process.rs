//! Runs a test alone, for those that change or measure something that the whole process shares.

use std::env;
use std::process::Command;

const CHILD: &str = "CELLSTREAM_TEST_CHILD";

/// Runs `body` in a new process of this test binary. `test` is the caller's name, with its module.
pub fn in_own_process(test: &str, body: impl FnOnce()) {
    if env::var_os(CHILD).is_some() {
        return body();
    }
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child.args([test, "--exact", "--test-threads=1"]).env(CHILD, "1").output().unwrap();
    let [said, complained] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    // A name that matches no test also exits with success.
    assert!(output.status.success() && said.contains(" 1 passed"), "{}\n{said}{complained}", output.status);
}
