package io.headrace.broker.records;

import io.headrace.core.consumer.Partitioner;
import io.headrace.engine.record.HeaderMap;
import io.headrace.plugins.kafka.Incoming;
import java.util.Set;

/**
 * The attributes in which a produced message is stored, beside {@link Partitioner#PRODUCED} and {@link Partitioner#PARTITION}. They are
 * part of the journal's format, so their names and forms never change.
 *
 * <p>Any other attribute of the record's own is one of the message's headers, unless the record has {@link #HEADERS}.
 */
final class MessageAttributes {
    /** Milliseconds since 1970. A batch shares its first record's, and a record with another has its own. */
    static final String TIMESTAMP = "timestamp";

    static final String KEY = Incoming.KEY;
    static final String KEY_ENCODING = Incoming.KEY_ENCODING;

    /** The headers as they were encoded, with their count, in Base64. It is stored if the attributes alone would not give them back. */
    static final String HEADERS = HeaderMap.INTERNAL_PREFIX + "kafkaHeaders";

    /** Either {@link #NULL}, or the white space that was around a JSON value, with {@link #VALUE_PLACE} in the value's place. */
    static final String VALUE = HeaderMap.INTERNAL_PREFIX + "kafkaValue";

    static final String NULL = "null";
    static final char VALUE_PLACE = '|';

    /** A header with one of these names becomes an attribute under a prefix. */
    static final Set<String> TAKEN = Set.of(TIMESTAMP, KEY, KEY_ENCODING, Partitioner.PARTITION);

    private MessageAttributes() {}
}
