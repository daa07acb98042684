package io.headrace.core.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Names;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import java.util.Arrays;
import java.util.function.LongPredicate;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Links a record that a flow stores to the records that it was made from, so that an erase finds it. The link is one internal
 * attribute: the sequences of the parent and of its own ancestors, with spaces between them. For one thread.
 */
public final class Parents {
    private static final String ATTRIBUTE = HeaderMap.INTERNAL_PREFIX + "parent";
    private static final AttributeName NAME = new AttributeName(ATTRIBUTE);
    private static final UnsafeBuffer NAME_BYTES = new UnsafeBuffer(ATTRIBUTE.getBytes(UTF_8));

    private final Value link = new Value();

    /** Notes on a record which one the flow had read. It allocates nothing. */
    public FlowRecord link(FlowRecord record) {
        TextBuffer text = link.beginText().appendWhole(record.position(), 1);
        if (record.seq() != record.position() && record.seq() > 0) { // The flow read a redriven copy.
            text.append(' ').appendWhole(record.seq(), 1);
        }
        HeaderMap own = record.ownHeaders();
        if (own.find(NAME_BYTES, 0, NAME_BYTES.capacity())) {
            text.append(' ').append(own.bytes(), own.valueOffset(), own.valueLength());
        }
        record.attributes().set(NAME, link.endText());
        return record;
    }

    public static boolean isLinked(RecordView record) {
        return record.ownHeaders().find(NAME_BYTES, 0, NAME_BYTES.capacity());
    }

    /** Whether a stored record was made from one with such a sequence, by a stream target, a stage, a failure or a redrive. */
    public static boolean descendsFrom(RecordView record, LongPredicate ancestors) {
        if (lists(record, ATTRIBUTE, ancestors)) {
            return true;
        }
        // Elsewhere a failure may have come with the record from another journal.
        RecordFailure failure = Names.isReserved(record.stream()) ? RecordFailure.of(record) : null;
        return failure != null
                && (ancestors.test(failure.position())
                        || ancestors.test(failure.seq())
                        || ancestors.test(RecordFailure.errorSeqOf(record))
                        || lists(record, HeaderMap.INTERNAL_PREFIX + ATTRIBUTE, ancestors));
    }

    private static boolean lists(RecordView record, String attribute, LongPredicate ancestors) {
        String seqs = record.ownHeaders().get(attribute);
        return seqs != null
                && Arrays.stream(seqs.split(" ", -1)).mapToLong(Long::parseLong).anyMatch(ancestors);
    }
}
