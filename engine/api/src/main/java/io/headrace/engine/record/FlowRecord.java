package io.headrace.engine.record;

import io.headrace.engine.HeapShare;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A record as stages and targets see it: a JSON value, read and edited through {@link #fields}, and string attributes,
 * read with {@link #attribute} and set through {@link #attributes}.
 *
 * <p>The engine reuses one object for many records on one thread. Copy whatever you need after the call in which you
 * were given it. The methods that load, identify and trace a record are for the engine.
 */
public final class FlowRecord implements RecordView {
    /** In {@link #passed}: the last stage that it passed made it out of another record. */
    private static final long JUST_DERIVED = Long.MIN_VALUE;

    /** In a {@link #part}, this precedes the number of a copy. */
    private static final String COPY_MARK = "_c";

    /** A payload up to this size is within every limit on the heap, so it is not measured. */
    private static final int LARGE_BYTES = 256 << 10;

    private final Route route;
    private final JournalTime time = new JournalTime();
    private final Attributes attributes = new Attributes();
    private final Fields fields = new Fields();
    private final TextBuffer raw = new TextBuffer();
    private long seq;
    private long position;
    private String stream = "";
    private String source = "";
    private String part = "";
    private long passed;
    private long lanes;
    private PayloadKind kind = PayloadKind.JSON;
    private DirectBuffer bytes = new UnsafeBuffer();
    private int payloadOffset;
    private int payloadLength;
    private boolean fieldsLoaded;

    /** Whether the attributes hold field notes, of which the loaded fields have the current copy. */
    private boolean hadNotes;

    @Nullable
    Renaming renamings;

    /** Creates an empty record, which a stage can fill with {@link #derive} as often as it likes. */
    public FlowRecord(Route route) {
        this.route = route;
    }

    /** A record that no journal holds, such as a sample or an event. {@code json} is valid, with no space around it. */
    public FlowRecord loadJson(long newSeq, long micros, String newStream, String newSource, byte[] json) {
        identify(newSeq, micros, newStream, newSource)
                .trace(newSeq, "", 0)
                .attributes
                .wrap(new HeaderMap(), new HeaderMap());
        return wrapPayload(PayloadKind.JSON_MULTILINE, new UnsafeBuffer(json), 0, json.length);
    }

    /** Shows a record fresh from the journal, whose bytes must stay as they are meanwhile. */
    public FlowRecord load(RecordView record) {
        identify(record.seq(), record.receivedAt().micros(), record.stream(), record.source())
                .trace(record.seq(), "", 0);
        attributes.wrap(record.sharedHeaders(), record.ownHeaders());
        return wrapPayload(record.kind(), record.bytes(), record.payloadOffset(), record.payloadLength());
    }

    /**
     * Makes this the {@code ordinal}th child of a parent, with the parent's attributes. Write the child's JSON to
     * {@link Fields#rebuild} of the result, and then pass the child to {@code emitDerived}.
     */
    public Fields derive(FlowRecord parent, int ordinal) {
        identify(parent.seq, parent.time.micros(), parent.stream, parent.source).traceFrom(parent, "_" + ordinal);
        if (parent.hadNotes) { // Otherwise every child would have to read through all of its parent's notes.
            FieldNotes.erase(parent.attributes);
            parent.hadNotes = false;
        }
        attributes.wrap(parent.attributes.shared(), parent.attributes.own());
        fieldsLoaded = true;
        hadNotes = false;
        renamings = parent.renamings;
        return fields;
    }

    /** Makes this the {@code ordinal}th child of a parent, equal to the parent. Pass it to {@code emitDerived}. */
    public FlowRecord deriveCopy(FlowRecord parent, int ordinal) {
        load(parent).traceFrom(parent, COPY_MARK + ordinal);
        renamings = parent.renamings;
        return this;
    }

    private void traceFrom(FlowRecord parent, String suffix) {
        trace(parent.position, parent.part + suffix, parent.passed | JUST_DERIVED);
        lanes = parent.lanes;
    }

    public FlowRecord identify(long newSeq, long micros, String newStream, String newSource) {
        seq = newSeq;
        time.set(micros);
        stream = newStream;
        source = newSource;
        return this;
    }

    public FlowRecord trace(long newPosition, String newPart, long passedStages) {
        position = newPosition;
        part = newPart;
        passed = passedStages;
        lanes = 0;
        return this;
    }

    /** Sets the record's {@link #lanes}. */
    public FlowRecord inLanes(long bits) {
        lanes = bits;
        return this;
    }

    public FlowRecord wrapPayload(PayloadKind newKind, DirectBuffer newBytes, int offset, int length) {
        kind = newKind;
        bytes = newBytes;
        payloadOffset = offset;
        payloadLength = length;
        fieldsLoaded = false;
        hadNotes = false;
        renamings = null;
        return this;
    }

    /**
     * Frees the memory that a very large record took. Another record must be loaded before this object is used again.
     */
    public void release() {
        fields.release();
        raw.release();
        fieldsLoaded = false;
    }

    /**
     * Notes that a stage has moved a column of a change record, whose old row still has the column at the old path.
     */
    public void noteRenaming(FieldPath from, FieldPath to) {
        if (attributes.isChange()) {
            renamings = new Renaming(from, to, renamings);
        }
    }

    /** The paths that the fields at or inside this path had when the flow received the change, and the path itself. */
    public Set<FieldPath> formerPaths(FieldPath path) {
        return renamings == null ? Set.of(path) : renamings.formerPaths(path);
    }

    /** What must be done to a copy of the record's bytes for it to know of the noted moves too, or null if there are none. */
    public @Nullable Consumer<FlowRecord> renamings() {
        return renamings;
    }

    /** Notes that a stage has emitted this record. {@code derived} says whether that stage made the record. */
    public void pass(int stage, boolean derived) {
        passed = (passed & ~JUST_DERIVED) | (1L << stage) | (derived ? JUST_DERIVED : 0);
    }

    public Route route() {
        return route;
    }

    /** Where in the journal the flow read this record. This is its {@link #seq}, unless the record was redriven. */
    public long position() {
        return position;
    }

    /**
     * Tells apart the records made from one input, such as {@code _0_2} after two splits. It is empty for the input
     * itself.
     */
    public String part() {
        return part;
    }

    /** The {@link #part}, except that copies of one record count as that record. */
    public String piece() {
        return part.contains(COPY_MARK) ? part.replaceAll(COPY_MARK + "\\d+", "") : part;
    }

    /** Whether a timer made the record, which then has nothing to do with the input at its {@link #position}. */
    public boolean isFromTimer() {
        return isTimerPart(part);
    }

    /** Whether this is the {@link #part} of a record that a timer made. It lies within no part of the input. */
    public static boolean isTimerPart(String part) {
        return !part.isEmpty() && part.charAt(0) != '_';
    }

    /** A bit for each stage that has emitted it. */
    public long passed() {
        return passed;
    }

    /** The index of the last stage that has emitted it, or -1. */
    public int lastStage() {
        return Long.SIZE - 1 - Long.numberOfLeadingZeros(passed & ~JUST_DERIVED);
    }

    /** A bit for each of the flow's lanes that the record is in. */
    public long lanes() {
        return lanes;
    }

    /** The record's attributes, for setting them. */
    public Attributes attributes() {
        return attributes;
    }

    /** A copy of the record's attributes, without the internal ones. */
    public Map<String, String> allAttributes() {
        Map<String, String> all = new LinkedHashMap<>(attributes.shared().toMap());
        all.putAll(attributes.own().toMap());
        all.keySet().removeIf(name -> name.startsWith(HeaderMap.INTERNAL_PREFIX));
        return all;
    }

    /**
     * Reads an attribute or a change header into {@code out}, and returns {@code out}. A missing one reads as null.
     */
    public Value attribute(AttributeName name, Value out) {
        if (name.changeHeader == ChangeHeader.Q_H_CHANGE_SEQ && !attributes.isChange()) {
            out.beginText().append(time.changePrefix()).appendWhole(seq, ChangeHeader.SEQ_DIGITS);
            return out.endText();
        }
        if (name.changeHeader != null) {
            return out.set(name.changeHeader.of(this, attributes.own()));
        }
        attributes.get(name, out);
        return out;
    }

    /** The record's value, for reading and editing. The first call copies the JSON. */
    public Fields fields() {
        if (!fieldsLoaded) {
            writeReceived(fields.load(payloadLength));
            FieldNotes.read(attributes.own(), fields.notes());
            fieldsLoaded = true;
            hadNotes = !fields.notes().isEmpty();
        }
        return fields;
    }

    /** Appends the record's value as one line of JSON, without a line break. */
    public void writeValue(TextBuffer out) {
        if (isEdited()) {
            out.append(fields.json());
        } else {
            writeReceived(out);
        }
    }

    @Override
    public long seq() {
        return seq;
    }

    @Override
    public String stream() {
        return stream;
    }

    @Override
    public String source() {
        return source;
    }

    @Override
    public JournalTime receivedAt() {
        return time;
    }

    @Override
    public HeaderMap sharedHeaders() {
        return attributes.shared();
    }

    @Override
    public HeaderMap ownHeaders() {
        if (fieldsLoaded && (hadNotes || !fields.notes().isEmpty())) {
            FieldNotes.write(fields.notes(), attributes);
            hadNotes = true;
        }
        return attributes.own();
    }

    @Override
    public PayloadKind kind() {
        return isEdited() ? PayloadKind.JSON : kind;
    }

    @Override
    public DirectBuffer bytes() {
        return isEdited() ? fields.json().view() : bytes;
    }

    @Override
    public int payloadOffset() {
        return isEdited() ? 0 : payloadOffset;
    }

    @Override
    public int payloadLength() {
        return isEdited() ? fields.json().length() : payloadLength;
    }

    @Override
    public String sourceId() {
        return RecordView.super.sourceId() + part;
    }

    @Override
    public String stagesPath() {
        return pathOf(passed & ~JUST_DERIVED);
    }

    @Override
    public @Nullable String previousTrackingId() {
        long stages = passed & ~JUST_DERIVED;
        String earlierPart = stages == passed ? part : part.substring(0, part.lastIndexOf('_'));
        return stages == 0
                ? null
                : RecordView.super.sourceId() + earlierPart + "::" + pathOf(stages & ~Long.highestOneBit(stages));
    }

    private String pathOf(long stages) {
        StringBuilder path = new StringBuilder(creator());
        for (long left = stages; left != 0; left &= left - 1) {
            path.append(':').append(route.stages().get(Long.numberOfTrailingZeros(left)));
        }
        return path.toString();
    }

    private boolean isEdited() {
        return fieldsLoaded && fields.isEdited();
    }

    /** In a JSON string a control character takes six bytes. Bytes become Base64 by way of two more copies. */
    private void requireRoomForJson() {
        if (payloadLength > LARGE_BYTES) {
            long growth = kind == PayloadKind.BYTES ? 2L * payloadLength : 0;
            for (int i = 0; kind == PayloadKind.TEXT && i < payloadLength; i++) {
                growth += (bytes.getByte(payloadOffset + i) & 0xFF) < ' ' ? "u0000".length() : 0;
            }
            HeapShare.require(growth, "Turning the record's control characters into JSON");
        }
    }

    private void writeReceived(TextBuffer out) {
        if (kind == PayloadKind.JSON) {
            out.append(bytes, payloadOffset, payloadLength);
            return;
        }
        if (kind == PayloadKind.TEXT || kind == PayloadKind.BYTES) {
            requireRoomForJson();
        }
        byte[] received =
                raw.clear().append(bytes, payloadOffset, payloadLength).array();
        switch (kind) {
            case TEXT ->
                JsonText.quote(received, 0, payloadLength, out.append("{\"text\":"))
                        .append('}');
            case BYTES ->
                JsonText.quote(Trees.text(Arrays.copyOf(received, payloadLength)), out.append("{\"bytes\":"))
                        .append('}');
            default -> JsonText.compact(received, 0, payloadLength, out);
        }
    }
}
