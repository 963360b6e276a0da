//! The numbers that decide what a reply shows. A change here shows in the fixtures' snapshots.

/// How much a line deserves a place. The reply is filled from the highest score down.
pub type Score = i32;

// Scores, from the highest.

/// The last line, which is where most tools give their verdict.
pub const ENDING: Score = 125;
/// A line that a user's filter keeps. The user knows better than any guess below.
pub const KEPT_BY_USER: Score = 118;
/// `3 failed, 242 passed`. It outranks the errors, since it says how many of them there are.
pub const FAILING_TALLY: Score = 116;
/// A line that is labelled as an error. The other scores are set around this one.
pub const ERROR: Score = 100;
/// In a failed run, a line that has a source location and also speaks of a failure.
pub const LOCATED_TROUBLE: Score = 94;
/// In a failed run, a line with a source location, or any diagnostic if none is labelled as an error.
pub const LIKELY_CAUSE: Score = 88;
/// The last lines of a CI job's failed step, where a cause that has no label is most often found.
pub const FAILED_STEP: Score = 86;
/// A line that a built-in filter keeps, such as a coverage total. It is a result, but explains no failure.
pub const KEPT: Score = 84;
/// `242 passed`. It shows what ran.
pub const TALLY: Score = 80;
/// A threshold: from here up are errors and what stands close to them.
pub const ALARMING: Score = 75;
/// A line that speaks of a failure in passing. Many are harmless retries, so it starts below `ALARMING`.
pub const TROUBLE: Score = 72;
/// A repeat that names an argument of the command, such as the one package that was asked for.
pub const NAMES_OPERAND: Score = 68;
/// The first line, which often names the tool and its version.
pub const OPENING: Score = 66;
/// A threshold: what may use all the room in output that only looks like a log, where a warning proves little.
pub const ESSENTIAL_IN_GUESSED_LOG: Score = 65;
/// A warning. With the whole `CLOSENESS_BONUS` it is still below `TROUBLE`.
pub const WARNING: Score = 56;
/// A row of a table of results. In a known tool's log it may use all the room, since it may be what was asked for.
pub const TABLE: Score = 52;
/// A threshold: from here up are all distinct diagnostics. In a known tool's log they may use all the room.
pub const DIAGNOSTIC: Score = 50;
/// The middle of a long diagnostic, which gives way to the first line of any other.
pub const DEEP_IN_BODY: Score = 45;
/// A repeat with a number that stands out. It outranks any ordinary line, however close that is to an error.
pub const OUTLIER: Score = 42;
/// A line that is neither a diagnostic nor a repeat.
pub const ORDINARY: Score = 30;
/// The first or last of a group of repeats. A higher score means that a line is more than an example.
pub const EXAMPLE: Score = 24;
/// Left out, unless that would take more room than showing it.
pub const HIDDEN: Score = 0;

// Position. A verdict is a CI job's word that a step failed, or else the last error.

/// The most that a line gains for coming shortly before a verdict. It is too little to lift a warning over trouble.
pub const CLOSENESS_BONUS: usize = 10;
/// This many lines before the verdict the bonus has halved: about the length of one failure's report.
pub const CLOSENESS_HALF_LINES: usize = 150;
/// For a line in a CI step that passed, or in the clean-up. It puts an error there below `FAILED_STEP`.
pub const PASSED_STEP_PENALTY: Score = 20;
/// How many of the last lines count as the ending. A summary seldom takes more.
pub const ENDING_LINES: usize = 3;
/// Each scores this much less than the one after it, which leaves the first of them just above an error.
pub const ENDING_PENALTY_PER_LINE: Score = 10;
/// How many of the last tallies count. Earlier ones are the subtotals of single suites.
pub const LAST_TALLIES: usize = 4;

// Diagnostics.

/// For each diagnostic on a topic after the first, so that every topic is shown once before any is shown twice.
pub const REPEAT_PENALTY: usize = 10;
/// Added for each earlier one on the topic, so that topics go on taking turns.
pub const REPEAT_PENALTY_PER_TURN: usize = 4;
/// The most that repeating costs. A repeated error still outranks a warning.
pub const MAX_REPEAT_PENALTY: usize = 40;
/// A first line loses a point for each so many bytes, since several short errors say more than one long one.
pub const BYTES_PER_LENGTH_PENALTY: usize = 150;
/// The most that length costs: enough to order errors, but not to put one below a likely cause.
pub const MAX_LENGTH_PENALTY: usize = 6;
/// The file or suite above a diagnostic scores just under it, since neither is of much use alone.
pub const HEADING_PENALTY: Score = 2;
/// How many levels of headings are shown: a file, a suite and a group in it.
pub const MAX_HEADINGS: usize = 3;
/// How many lines of its body the brief form of a failure has: enough for a place, a message and two values.
pub const BRIEF_BODY_LINES: usize = 4;
/// The body scores this much under its first line, so that other errors are named before this one is explained.
pub const BODY_PENALTY: Score = 6;
/// The start of a body loses another point for each so many lines, so that several bodies are cut evenly.
pub const BODY_LINES_PER_POINT: usize = 2;
/// How many lines of a body count as its start, which holds the message and the values.
pub const BODY_START_LINES: usize = 30;
/// How many count as its end, where a traceback has its innermost frames.
pub const BODY_END_LINES: usize = 8;
/// For the end of a body and the telling lines in its middle: just more than the last line of its start loses.
pub const LATE_BODY_PENALTY: Score = 22;
/// How many similar lines in a body are shown before the rest fold. The first frames of a stack matter most.
pub const LEADING_REPEATS: usize = 3;
/// A body of this many bytes is worth leaving out when another diagnostic has the very same.
pub const LONG_BODY_BYTES: usize = 200;

// The lines around an error. Their penalties are taken from the error's score.

/// The most that an error counts for here, so that the neighbours of a tally or an ending do not outrank errors.
pub const MAX_SURROUNDED: Score = 110;
/// For a neighbour. It puts the nearest ones level with a likely cause.
pub const NEIGHBOUR_PENALTY: Score = 12;
/// For a neighbour that is only an example of many like it, and so is seldom the cause.
pub const EXAMPLE_NEIGHBOUR_PENALTY: Score = 30;
/// How many lines on each side are neighbours. By then their score has sunk to that of a warning.
pub const NEIGHBOUR_LINES: usize = 12;
/// What each line of distance costs.
pub const NEIGHBOUR_PENALTY_PER_LINE: usize = 3;
/// Above a verdict the reach is longer, since the cause is known to be there.
pub const VERDICT_LINES: usize = 24;
/// For the same reason, distance costs less.
pub const VERDICT_PENALTY_PER_LINE: usize = 1;
/// How many lines at the end of a failed CI step are raised: about a screenful.
pub const FAILED_STEP_LINES: usize = 40;
/// They lose a point for each so many lines, which keeps the furthest above `ESSENTIAL_IN_GUESSED_LOG`.
pub const FAILED_STEP_LINES_PER_POINT: Score = 2;
/// How far below an error its comparison and stack frames are looked for. A dump of both values may come first.
pub const DETAIL_REACH_LINES: usize = 120;
/// How many of them are raised, each by a point less, so that one long stack does not fill the reply.
pub const MAX_DETAILS: usize = 24;
/// How many lines on each side of a crash are raised, and for how many crashes.
pub const CRASH_LINES: usize = 3;
pub const MAX_SURROUNDED_CRASHES: usize = 10;

// Repeats.

/// Fewer similar lines than this do not fold, since the first and the last are shown anyway.
pub const MIN_SIMILAR: usize = 4;
/// Nor do similar lines that take less room than this: a short list is evidence, not noise.
pub const SMALL_GROUP_BYTES: usize = 600;
/// The same for lines that a filter calls progress, which are known to be noise.
pub const SMALL_PROGRESS_BYTES: usize = 200;
/// This many equal lines fold however short they are, since a count says all that they do.
pub const MIN_IDENTICAL: usize = 6;
/// Repeats that are further apart than this many lines come from different events.
pub const BURST_GAP_LINES: usize = 12;
/// An argument of the command singles out repeats only if no more than this many name it.
pub const MAX_NAMING_OPERAND: usize = 2;
/// A block of similar lines up to this size may be a table of results. Longer ones are nearly always progress.
pub const TABLE_BYTES: usize = 2_000;
/// Output reads as progress if more than this percentage of its lines are noise or repeats.
pub const REPETITIVE_PERCENT: u64 = 70;

// Room for one group of similar diagnostics.

/// How many bytes a group may fill with whole diagnostics, and how many with brief ones as well. The rest are counted.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub whole: usize,
    pub brief: usize,
}

/// Each error has to be fixed, so dozens are listed.
pub const FOR_ERRORS: Allowance = Allowance { whole: 1_000, brief: 4_000 };
/// Trouble and likely causes may be false alarms, so about a dozen are.
pub const FOR_CAUSES: Allowance = Allowance { whole: 500, brief: 1_200 };
/// A few warnings show what the rest are like.
pub const FOR_WARNINGS: Allowance = Allowance { whole: 300, brief: 600 };
/// An exact copy is shown whole only within the allowance divided by this, since it adds nothing.
pub const COPY_DIVISOR: usize = 4;
/// A diagnostic about a name not yet mentioned may use this many times the brief allowance: it needs its own fix.
pub const NEW_NAME_FACTOR: usize = 3;

// Records: which rows each extent adds.

/// How many of a stack's own frames are near the failure, and how many stacks of one record get any frame shown.
pub const NEAR_FRAMES: usize = 4;
pub const NEAR_STACKS: usize = 8;
/// How many are shown if there are few failures. The caller at fault may be some way from the code that raised.
pub const OUTER_FRAMES: usize = 12;
/// How many lines of a statement are shown with the message. More would be a literal that the values repeat.
pub const STATEMENT_LINES: usize = 3;
/// A message in a one-line form is cut here. It is enough to know the error by.
pub const BRIEF_MESSAGE_BYTES: usize = 160;
/// The same where there are too many failures for that.
pub const TIGHT_MESSAGE_BYTES: usize = 80;
/// The values that every failure gets before any gets more: two long values, or the changes of a short diff.
pub const CORE_VALUE_LINES: usize = 10;
pub const CORE_VALUE_BYTES: usize = 500;
/// The values that it gets next, which is all of most diffs.
pub const VALUE_LINES: usize = 50;
pub const VALUE_BYTES: usize = 2_500;
/// Past this, values are left to be fetched, however much room there is.
pub const LONG_VALUE_LINES: usize = 150;
/// The first lines of the values say what is compared, so they come before any line of a diff.
pub const LEADING_VALUES: usize = 3;
/// How many lines around a change come before the rest of a diff, as in `diff -u`.
pub const DIFF_CONTEXT_LINES: usize = 3;
/// How many lines from each end of a test's output are shown.
pub const FIRST_OUTPUT_LINES: usize = 8;
pub const LAST_OUTPUT_LINES: usize = 16;

// Records: their room.

/// The size up to which the records of errors, and those of warnings, are given an extent. Beside errors, warnings get
/// half of theirs.
#[derive(Clone, Copy)]
pub struct Ceiling {
    pub errors: usize,
    pub warnings: usize,
}

/// Values cannot be had from the source, so they may fill the reply.
pub const FOR_CORE: Ceiling = Ceiling { errors: usize::MAX, warnings: 4_000 };
pub const FOR_VALUES: Ceiling = Ceiling { errors: 14_000, warnings: 4_000 };
/// With more failures than fit in this, the reader will fix a few and run again.
pub const FOR_FRAMES: Ceiling = Ceiling { errors: 9_000, warnings: 3_000 };
pub const FOR_OUTPUT: Ceiling = Ceiling { errors: 8_000, warnings: 2_000 };
/// The line that a finding is about, which spares the reader a look at the file for each of a dozen.
pub const FOR_STATEMENTS: Ceiling = Ceiling { errors: 4_000, warnings: 2_000 };
/// More source only saves the reader a look at the file, which is worth it for one failure or two.
pub const FOR_SOURCE: Ceiling = Ceiling { errors: 1_500, warnings: 1_000 };
/// Warnings are sure of the room divided by this, so that their kinds are named however many errors there are.
pub const WARNINGS_DIVISOR: usize = 8;
/// How many bytes their names and messages may take, beside errors and alone.
pub const WARNINGS_BESIDE_ERRORS_BYTES: usize = 6_000;
pub const WARNINGS_ALONE_BYTES: usize = 9_000;
/// Names that would take more than this percentage of the room are shortened. If not all fit even so, they are cut
/// there, and the rest explains a few failures.
pub const NAMING_PERCENT: usize = 75;
/// The room for names divided by this is kept for the first lines of lists that may turn out to be needed.
pub const OPENINGS_DIVISOR: usize = 20;
/// Repeats that take no more than this together are shown as they are, since a list of them would be as long.
pub const SMALL_REPEATS_BYTES: usize = 120;
/// So many findings of one rule get their own message. Further ones that differ only in numbers are listed.
pub const EXAMPLES_OF_A_RULE: usize = 3;
/// Further ones that name something else get their message within the room for names divided by this.
pub const FURTHER_MESSAGES_DIVISOR: usize = 2;
/// Lists spell each location in full, as it can be opened, while all locations fit the room divided by this.
pub const FULL_LISTS_DIVISOR: usize = 4;
/// The summary and the errors outside any record are sure of the room divided by this.
pub const OTHER_LINES_DIVISOR: usize = 4;
/// Under smaller caps not one record would fit beside the summary, so lines are ranked instead.
pub const LEAST_BYTES_FOR_RECORDS: usize = 800;
pub const LEAST_LINES_FOR_RECORDS: usize = 10;
/// An unknown program's output of up to this size is not searched for records: they would be shown nearly whole.
pub const TOO_SHORT_FOR_RECORDS: usize = 1_500;

// Reruns.

/// What a rerun leaves out must pay for its first lines, and come to this many bytes and to the full reply's size
/// divided by this. Otherwise one fetch would cost more than was saved.
pub const LEAST_RERUN_SAVING: usize = 200;
pub const RERUN_SAVING_DIVISOR: usize = 10;
/// An unchanged failure that no reply had room to explain is explained while such failures take no more than this.
pub const UNEXPLAINED_BYTES: usize = 4_000;
/// Past this, a rule's further unchanged findings are only listed, so that what is new is not buried among them.
pub const UNCHANGED_MESSAGES_BYTES: usize = 4_000;

// Room in a log.

/// What the caller adds to a reply that has a gap. Leaving out less than this is a loss.
pub const FOOTER_BYTES: usize = 100;
/// A gap of up to this size is shown, if there is room: its marker would take half as much, and make the reader wonder.
pub const SMALL_GAP_BYTES: usize = 56;
/// Output up to this size cannot lose enough to pay for the footer and a marker or two, so it is not even read.
pub const TOO_SHORT_TO_GAIN: usize = FOOTER_BYTES + 40;
/// Lines that are neither diagnostics nor near one stop being added at this size, since they are only background.
pub const BACKGROUND_BYTES: usize = 4_000;
/// The same in a CI job that says which step failed, since the other steps passed.
pub const JOB_BACKGROUND_BYTES: usize = 2_500;
/// Errors stop at this size where nothing is known of the command, since more of them are false alarms.
pub const GUESSED_LOG_BYTES: usize = 8_000;
/// Where an ordinary line is clipped. Longer ones are mostly echoed commands and dumps.
pub const ORDINARY_WIDTH: usize = 300;
/// Where an alarming line is clipped: room for a long path as well as the message.
pub const ALARMING_WIDTH: usize = 500;
/// Where a known tool's error is clipped. It may spell out two long types or values.
pub const KNOWN_ERROR_WIDTH: usize = 2_000;
/// Where a line that a filter keeps is clipped. It may be the whole result, such as the list of what was installed.
pub const KEPT_WIDTH: usize = 4_000;

// Room in an answer that is over a cap.

/// An answer is read from its start, so that gets this many times the room of its end.
pub const START_SHARE: usize = 5;
/// The same for a file, whose reader goes on from where the start stops. The end only shows how the file ends.
pub const FILE_START_SHARE: usize = 40;
/// How many errors or rare lines from the middle are shown. More would be a second listing.
pub const MAX_FAVOURED: usize = 16;
/// They get each cap divided by this, which leaves most of it to the start and the end.
pub const FAVOURED_DIVISOR: usize = 3;
/// The list of files gets the budget divided by this. It is the only way to find the rest.
pub const INDEX_NOTE_DIVISOR: usize = 4;
/// The outline of JSON gets the budget divided by this. It needs less, since the excerpt shows most fields.
pub const JSON_NOTE_DIVISOR: usize = 8;
/// Long lines are not clipped below this to make room for others, since shorter pieces cannot be read.
pub const LEAST_WIDTH: usize = 1_000;
/// Where not all lines can fit, each may take the room divided by this, so that a few from each end are shown.
pub const LONG_LINE_DIVISOR: usize = 6;
/// A diff of more files than this is read from its start, since an equal share would leave each too little.
pub const MAX_SHARING_FILES: usize = 40;
/// The same under a cap on lines, if a file would get fewer than this: its header and a few changes.
pub const LEAST_LINES_PER_FILE: usize = 8;
