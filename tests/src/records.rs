//! The user's local records.

use serde_json::Value;

use crate::World;

impl World {
    /// Every record of the user's, oldest first.
    pub fn records(&self) -> Vec<Value> {
        let log = self.sh("maisecrets log --json").ok();
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The name of each of those records.
    pub fn events(&self) -> Vec<String> {
        self.records().iter().map(|record| record["event"].as_str().unwrap().into()).collect()
    }
}
