package io.headrace.engine.record;

import static java.util.Objects.requireNonNullElse;

import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** A stored record with its attributes. The view is valid only until its reader moves to the next record. */
public interface RecordView {
    /** The stored name of the {@code sourceId} that an error record keeps from the record that failed. */
    String ORIGIN = HeaderMap.INTERNAL_PREFIX + "sourceId";

    /** And that of the {@code stageCreator} that a record came with. */
    String CREATOR = HeaderMap.INTERNAL_PREFIX + "stageCreator";

    /** The record's sequence, which is its place in the journal's one order. */
    long seq();

    /** The stream that the record was written to. */
    String stream();

    /** The id of the source that received the record. */
    String source();

    /** When the journal stored the record. This time never goes back from one record to the next. */
    JournalTime receivedAt();

    /** The attributes that the record shares with the rest of its request or file. */
    HeaderMap sharedHeaders();

    /** The record's own attributes, which override the shared ones. */
    HeaderMap ownHeaders();

    PayloadKind kind();

    /** The buffer that holds the payload, at {@link #payloadOffset}. */
    DirectBuffer bytes();

    int payloadOffset();

    int payloadLength();

    default String sourceId() {
        return requireNonNullElse(ownHeaders().get(ORIGIN), source() + "::" + seq());
    }

    /** The id of the source or target that made the record. */
    default String creator() {
        String origin = ownHeaders().get(ORIGIN);
        return origin == null
                ? source()
                : requireNonNullElse(ownHeaders().get(CREATOR), origin.replaceFirst("(?s):.*", ""));
    }

    default String stagesPath() {
        return creator();
    }

    default @Nullable String previousTrackingId() {
        return null;
    }
}
