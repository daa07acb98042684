package io.headrace.engine.record;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * The eleven change headers. A change record stores those that its source gave among its internal attributes, with times
 * in microseconds. A plain record is an INSERT whose times are its receive time.
 */
public enum ChangeHeader {
    Q_H_CHANGE_SEQ("seq"),
    Q_H_OPERATION("op"),
    Q_H_STREAM_POSITION("pos"),
    Q_H_TIMESTAMP("ts"),
    Q_H_TRANSACTION_ID("tx"),
    Q_H_COMMIT_TIMESTAMP("commit"),
    Q_H_DB_COMMIT_TIMESTAMP("dbCommit"),
    Q_H_USER("user"),
    Q_H_JOB_NAME("job"),
    Q_H_PROGRAM_NAME("program"),
    Q_H_XACT_ID("xact");

    /** The internal attributes that go wherever a change record does start with this. */
    public static final String PREFIX = HeaderMap.INTERNAL_PREFIX + "c:";

    /** The stored name of the old row, which is JSON on one line. */
    public static final String BEFORE = PREFIX + "before";

    /** The stored name of the mark that more of the record's transaction follows in its stream. */
    public static final String CONTINUED = HeaderMap.INTERNAL_PREFIX + "more";

    /** The stored name of the mark on an event that concerns a captured table. Its value is the stream of the table's changes. */
    public static final String NOTICE = HeaderMap.INTERNAL_PREFIX + "notice";

    /** The stored name of the mark on a notice that is part of a transaction: {@code more}, or {@code last} if it ends one. */
    public static final String NOTICE_PLACE = HeaderMap.INTERNAL_PREFIX + "noticePlace";

    static final int SEQ_DIGITS = 19;

    private final String storedName;

    ChangeHeader(String shortName) {
        this.storedName = PREFIX + shortName;
    }

    public String storedName() {
        return storedName;
    }

    public boolean isTime() {
        return this == Q_H_TIMESTAMP || this == Q_H_COMMIT_TIMESTAMP || this == Q_H_DB_COMMIT_TIMESTAMP;
    }

    public @Nullable String of(RecordView record) {
        return of(record, record.ownHeaders());
    }

    @Nullable
    String of(RecordView record, HeaderMap own) {
        String stored = own.get(storedName);
        return switch (this) {
            case Q_H_CHANGE_SEQ -> isLoad(own) ? "" : changeSeq(record);
            case Q_H_OPERATION ->
                stored == null
                        ? Operation.INSERT.name()
                        : Operation.valueOf(stored).header();
            case Q_H_DB_COMMIT_TIMESTAMP -> stored == null ? null : iso(stored);
            case Q_H_COMMIT_TIMESTAMP, Q_H_TIMESTAMP -> {
                String known = firstStored(own, this, Q_H_DB_COMMIT_TIMESTAMP, Q_H_COMMIT_TIMESTAMP, Q_H_TIMESTAMP);
                yield known == null ? record.receivedAt().iso() : iso(known);
            }
            case Q_H_STREAM_POSITION, Q_H_TRANSACTION_ID, Q_H_USER, Q_H_JOB_NAME, Q_H_PROGRAM_NAME, Q_H_XACT_ID ->
                requireNonNullElse(stored, "");
        };
    }

    static boolean isLoad(HeaderMap own) {
        return Operation.LOAD.name().equals(own.get(Q_H_OPERATION.storedName));
    }

    private static @Nullable String firstStored(HeaderMap own, ChangeHeader... choices) {
        String found = null;
        for (int i = 0; found == null && i < choices.length; i++) {
            found = own.get(choices[i].storedName);
        }
        return found;
    }

    private static String iso(String micros) {
        return new JournalTime().set(Long.parseLong(micros)).iso();
    }

    private static String changeSeq(RecordView record) {
        String seq = Long.toString(record.seq());
        return record.receivedAt().changePrefix() + "0".repeat(SEQ_DIGITS - seq.length()) + seq;
    }
}
