package io.headrace.core.stage;

import static java.util.Objects.requireNonNullElse;

import io.headrace.core.config.StepConfig;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.Attributes;
import io.headrace.engine.record.ChangeHeader;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.record.FieldNotes;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an error record remembers of the failure, so that a restart honours it and a redrive repeats nothing.
 * It is stored as one internal attribute: a version, then these fields with spaces between them.
 *
 * @param position where in the journal the flow read the record
 * @param part which of the records made from it failed
 * @param targets the targets that did not get the failed record
 */
public record RecordFailure(
        int generation,
        long position,
        String part,
        List<String> targets,
        long seq,
        long micros,
        String stream,
        String source) {
    private static final String ATTRIBUTE = HeaderMap.INTERNAL_PREFIX + "failure";
    private static final String COPY_OF = HeaderMap.INTERNAL_PREFIX + "copyOf";
    private static final String VERSION = "1";

    /** An error record that fails again keeps its own internal attributes under this prefix. */
    private static final String NESTED = HeaderMap.INTERNAL_PREFIX + HeaderMap.INTERNAL_PREFIX;

    /** The failure of a flow that this error record reports, or null if it reports none. */
    public static @Nullable RecordFailure of(RecordView error) {
        String stored = error.ownHeaders().get(ATTRIBUTE);
        if (stored == null) {
            return null;
        }
        String[] words = stored.split(" ", -1);
        if (!words[0].equals(VERSION)) {
            throw new HeadraceException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "A newer Headrace wrote the error record " + error.seq() + ". Upgrade to read it.");
        }
        return new RecordFailure(
                Integer.parseInt(words[1]),
                Long.parseLong(words[2]),
                words[3],
                List.of(words[4].split(",", -1)),
                Long.parseLong(words[5]),
                Long.parseLong(words[6]),
                words[7],
                words[8]);
    }

    /** Turns a record as the flow received it into its error record. */
    public static FlowRecord report(
            FlowRecord received, String part, StepConfig step, RecordFault fault, List<String> targets, Instant now) {
        Route route = received.route();
        String sourceId = received.sourceId();
        Attributes attributes = received.attributes();
        attributes.renameOwn(name -> isBookkeeping(name) ? HeaderMap.INTERNAL_PREFIX + name : name);
        attributes.put(RecordView.ORIGIN, sourceId);
        attributes.put(
                ATTRIBUTE,
                String.join(
                        " ",
                        VERSION,
                        "" + route.generation(),
                        "" + received.position(),
                        part,
                        String.join(",", targets),
                        "" + received.seq(),
                        "" + received.receivedAt().micros(),
                        received.stream(),
                        received.source()));
        ErrorAttribute.describe(
                attributes::put,
                step.name(),
                requireNonNullElse(step.label(), step.name()),
                fault.code(),
                fault.getMessage(),
                now.toEpochMilli());
        ErrorAttribute.describeRun(attributes::put, route.jobId(), fault);
        return received.identify(
                received.seq(), received.receivedAt().micros(), Names.errorStream(route.flow()), route.flow());
    }

    /** Turns a copy of the error record back into the record as it was received, at the copy's position. */
    public FlowRecord restore(FlowRecord copy) {
        copy.attributes()
                .renameOwn(name -> name.startsWith(NESTED)
                        ? name.substring(HeaderMap.INTERNAL_PREFIX.length())
                        : isBookkeeping(name) ? null : name);
        return copy.identify(seq, micros, stream, source);
    }

    public RecordFailure withTargets(List<String> others) {
        return new RecordFailure(generation, position, part, others, seq, micros, stream, source);
    }

    /** Stores the original error record's sequence on its copy. */
    public static FlowRecord markCopy(FlowRecord copy, long errorSeq) {
        copy.attributes().put(COPY_OF, Long.toString(errorSeq));
        return copy;
    }

    /** The sequence of the error record that this is a copy of. For a copy without that mark, it is the copy's own. */
    public static long errorSeqOf(RecordView copy) {
        String marked = copy.ownHeaders().get(COPY_OF);
        return marked == null ? copy.seq() : Long.parseLong(marked);
    }

    /** Whether this failure applies to the target and includes the given part of the record. */
    public boolean covers(String otherPart, String target) {
        return targets.contains(target) && isWithin(otherPart, part);
    }

    /** Whether this failure applies to the target, and its part contains or lies within the given part. */
    public boolean touches(String otherPart, String target) {
        return targets.contains(target) && touches(otherPart);
    }

    /** Whether the part that failed contains or lies within the given part. */
    public boolean touches(String otherPart) {
        return isWithin(otherPart, part) || isWithin(part, otherPart);
    }

    private static boolean isWithin(String inner, String outer) {
        return inner.equals(outer) || inner.startsWith(outer + "_");
    }

    private static boolean isBookkeeping(String name) {
        return name.startsWith(HeaderMap.INTERNAL_PREFIX)
                && !name.startsWith(FieldNotes.PREFIX)
                && !name.startsWith(ChangeHeader.PREFIX);
    }
}
