package io.headrace.core.journal;

/** When a sender is acknowledged. Readers wait for the disk either way. */
public enum Durability {
    /** Once its records are on disk: they survive power loss. */
    FSYNC,
    /** Once the operating system has them: they survive kill -9 but not power loss. */
    OS
}
