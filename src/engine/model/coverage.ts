/** What can be shown to have happened in a trial, each with what a user reads where it is required and did not. */
export const FACTS = {
  "reply-dropped": "No reply came that could be dropped.",
  retried: "No retry was sent and answered. Set limits.retries to 1 or more.",
  "sent-while-frozen": "No call was sent while the target was frozen.",
  "cancelled-in-flight": "The call was over before the cancel was sent.",
  overlapped:
    "No two overlapping calls were both acknowledged, or refused as they are in series, so the race shows nothing.",
  "overlapped-across-processes":
    "No two overlapping calls of different processes were both acknowledged, so the race shows nothing.",
  "killed-in-flight": "The call was over before the kill.",
  "killed-in-write": "No kill fell inside the write: each time, the call was over first.",
  "killed-after-reply": "The call was not acknowledged before the kill.",
  "write-failed": "The call succeeded under the limit, so it wrote to no file. Make each call write something new.",
  "input-closed": "The target had gone before its input was closed.",
  "pipes-closed": "The target had gone before its pipes were closed.",
  signalled: "The target had gone before the signal.",
  "signalled-midway": "The call was over before the signal.",
  "garbage-sent": "No garbage was sent.",
  "writes-split": "No frame was sent in pieces.",
  "reading-paused": "Its output was never left unread.",
  "request-ignored": "No request of the target's was left unanswered.",
  "mutated-call-answered": "The changed call got no answer.",
  "awkward-call-answered": "The call with awkward text got no answer.",
  "store-damaged": "No file of the store was damaged.",
  "damaged-store-used": "The target neither refused the damaged store, nor answered a reading and a write on it.",
  "old-data-shown":
    "After a restart, target.previous shows nothing of its calls that the target could be held to. Check that it stores them, and put {{token}} in the call.",
  "old-data-used": "The target did not read, write and restart on the previous version's data.",
  "grown-past-a-page": "The target refuses calls before its state is any larger than in the controls.",
  "large-text-read": "No reading held 64 KiB of the text: the target refuses it, cuts it short or shows a part.",
  "grown-state-read": "The grown state was not read back.",
  "memory-sampled": "Its memory was not sampled.",
  "resources-counted":
    "Its children and open descriptors could not be counted, so nothing shows that it leaks none. That takes /proc on Linux " +
    "and lsof on macOS, and cannot be done on Windows.",
  "sessions-interleaved": "No two sessions were both answered under one request id.",
  "session-after-end": "No session was opened after another had ended.",
  "read-by-each-session":
    "The observer does not show each session its own call, so it could not show another's. Put {{token}} in the call, and read it back.",
  "stream-cut": "No response began, so none was cut.",
  probed: "No probe was answered.",
  "api-failed":
    "The call did not send every request that it sent in the control, so not each could be made to fail. Give it arguments that lead to the same requests every time.",
  "api-used-again": "No call worked after the API had failed.",
  "api-silent-at-cancel": "The call was not waiting for its API when the cancel was sent.",
  "served-afterwards": "The target answered nothing after the fault.",
  "state-read": "The state was not read after the fault.",
  "state-read-after-restart": "The state was not read again after a restart.",
} as const;

export type Fact = keyof typeof FACTS;

/** What really happened in one trial. It is derived from the history; no fault can add to it. */
export type Coverage = ReadonlySet<Fact>;
