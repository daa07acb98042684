package io.headrace.server.sim;

/** A fault planted on purpose, to show that the simulator notices its kind. */
enum Flaw {
    NONE,
    JOURNAL_SYNC_SKIPPED,
    FOLDER_SYNC_SKIPPED,
    REWRITE_SYNC_SKIPPED,
    POSITION_SAVED_BEFORE_OUTPUT,
    FAILED_SYNC_RETRIED,
    RETENTION_IGNORES_FLOWS,
    CHECKPOINT_LEFT_UNREAD,
    CLOCK_FOLLOWED_BLINDLY,
    ERASE_NOT_RESUMED
}
