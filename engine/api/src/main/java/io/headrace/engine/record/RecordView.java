package io.headrace.engine.record;

import static java.util.Objects.requireNonNullElse;

import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** A record with its headers. It is a view, valid until the cursor that gave it moves. */
public interface RecordView {
    /** The stored name of the {@code sourceId} that an error record keeps from the record that failed. */
    String ORIGIN = HeaderMap.INTERNAL_PREFIX + "sourceId";

    /** And that of the {@code stageCreator} that a record came with. */
    String CREATOR = HeaderMap.INTERNAL_PREFIX + "stageCreator";

    long seq();

    String stream();

    /** The id of the source that took it in. */
    String source();

    /** When the journal took it. This never steps back from one record to the next. */
    JournalTime receivedAt();

    /** The attributes it shares with the rest of its batch. */
    HeaderMap sharedHeaders();

    /** Its own attributes, which overlay the shared ones. */
    HeaderMap ownHeaders();

    PayloadKind kind();

    DirectBuffer bytes();

    int payloadOffset();

    int payloadLength();

    default String sourceId() {
        return requireNonNullElse(ownHeaders().get(ORIGIN), source() + "::" + seq());
    }

    /** The source or target that made it. */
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
