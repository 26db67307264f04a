//! What a tool call would do that concerns us. It does not depend on any setting.

use shell::{Budget, Clock, Context, Reading};

use crate::{
    Verdict,
    ssh::{self, Call, McpCall},
};

/// The calls that a tool call would make, and what it would do to our own set-up.
#[derive(Debug, Default)]
pub struct Intent {
    pub calls: Vec<Call>,
    pub guarded: Vec<Guarded>,
    /// The commands of its line, if it has one.
    pub reading: Reading,
}

/// A change to our set-up, or a sentence handed to something that would type it.
#[derive(Debug, PartialEq, Eq)]
pub struct Guarded {
    pub verdict: Verdict,
    pub text: String,
    pub reason: String,
}

impl Intent {
    /// Reads a line, its scripts and its remote lines, all within one budget.
    pub fn of_line(line: &str, context: &Context<'_>) -> Self {
        let budget = Budget::new(context.clock);
        let reading = shell::read(line, context, &budget);
        Self { calls: ssh::calls(&reading, context.files, &budget), guarded: Vec::new(), reading }
    }

    /// Reads the use of an MCP tool.
    pub fn of_mcp(tool: &McpCall, clock: &dyn Clock) -> Self {
        Self { calls: tool.calls(&Budget::new(clock)), ..Self::default() }
    }

    /// Stands for lines that could not be read, and so may do anything.
    pub fn unreadable(why: &str, clock: &dyn Clock) -> Self {
        let reading = Reading { past_limit: Some(why.into()), ..Reading::default() };
        let calls = ssh::calls(&reading, Context::nowhere(clock).files, &Budget::new(clock));
        Self { calls, guarded: Vec::new(), reading }
    }

    /// Adds what another line of the same tool call would do.
    pub fn add(&mut self, other: Self) {
        self.calls.extend(other.calls);
        self.guarded.extend(other.guarded);
        let (own, other) = (&mut self.reading, other.reading);
        own.commands.extend(other.commands);
        own.assignments.extend(other.assignments);
        own.blind.extend(other.blind);
        own.flows.extend(other.flows);
        own.scripts.extend(other.scripts);
        own.past_limit = own.past_limit.take().or(other.past_limit);
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.guarded.is_empty()
    }
}
