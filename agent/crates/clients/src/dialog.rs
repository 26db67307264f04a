//! The wording of a question, for each client whose dialog closes with Esc.

use judge::question::Question;

use crate::Surface;

/// The person must leave the dialog to send the offered sentence. Keys that are typed into a
/// dialog answer it: the `1` of `web1` is a Yes.
pub(crate) fn text(question: &Question, surface: Surface) -> String {
    question.text_with_offer(match surface {
        // The host draws a dialog of its own, or hands the text to the model.
        Surface::Host => "The user can answer No, then send",
        Surface::Terminal | Surface::Headless => "Press Esc, then send",
    })
}
