package io.headrace.kit.format;

/** How JSON messages wrap the changes of a database. */
public enum Envelope {
    DEBEZIUM,
    MAXWELL,
    CANAL,
    /** Either version of its format. */
    WAL2JSON,
    DMS,
    GOLDENGATE,
    REPLICATE,
    SALESFORCE,
    /** What {@code replay} prints. */
    HEADRACE
}
