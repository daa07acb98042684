package io.headrace.kit.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A cursor at one value of a record. A container shows its members through one child, which is reused. For one thread. */
public final class JsonCursor extends JsonSpan {
    /** Writers recurse for each level, and this many fit a thread's stack. A record that nests deeper is refused. */
    public static final int MAX_DEPTH = 1024;

    /** The key under which XML gives the order of an element's content. It is no data, so a fixed schema need not have it. */
    public static final String XML_ORDER = "xml|order";

    /** A Unicode escape is the longest way to spell one character of a key. */
    private static final int MOST_BYTES_PER_CHAR = 6;

    private static final int INTS_PER_FIELD = 4;

    private static final String TYPE = "";
    private static final byte[] NO_JSON = {};

    private final @Nullable JsonCursor parent;
    private final int levelsLeft;
    private final Members members = new Members();
    private final Value value = new Value();
    private Map<String, Map<String, String>> notes = Map.of();
    private @Nullable JsonCursor child;

    /** The span of the value's key. In a list, both hold the value's index. */
    private int keyStart;

    private int keyEnd;
    private int taken;
    private @Nullable String path;

    /** The longest noted path's length, less the shortest that this value's path can be. Below 0 the value has no notes, so no path is built. */
    private int noteReach;

    private int[] selected = {};

    private int @Nullable [] ends;

    public JsonCursor() {
        this(MAX_DEPTH);
    }

    public JsonCursor(int maxDepth) {
        this(null, maxDepth);
    }

    private JsonCursor(@Nullable JsonCursor parent, int levelsLeft) {
        super(NO_JSON, 0, 0);
        if (levelsLeft < 0) {
            throw tooDeep();
        }
        this.parent = parent;
        this.levelsLeft = levelsLeft;
    }

    /** Moves to valid JSON that has no space around it, and no notes. */
    public JsonCursor wrap(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return wrap(bytes, 0, bytes.length, Map.of());
    }

    public JsonCursor wrap(Fields fields) {
        return wrap(fields.json().array(), 0, fields.json().length(), fields.notes());
    }

    public JsonCursor wrap(byte[] bytes, int from, int to, Map<String, Map<String, String>> fieldNotes) {
        noteReach = -1;
        if (!fieldNotes.isEmpty()) {
            for (String noted : fieldNotes.keySet()) {
                noteReach = Math.max(noteReach, noted.length());
            }
        }
        return moveTo(bytes, from, to, fieldNotes);
    }

    private JsonCursor moveTo(byte[] bytes, int from, int to, Map<String, Map<String, String>> fieldNotes) {
        json = bytes;
        start = from;
        end = to;
        notes = fieldNotes;
        path = null;
        ends = null;
        return this;
    }

    /** Takes the ends of containers as a scanner noted them, so that a walk need not scan each level again. */
    public JsonCursor knowing(int[] containerEnds) {
        ends = end <= containerEnds.length ? containerEnds : null;
        return this;
    }

    /** The value as its JSON reads, valid until the cursor moves. */
    @Override
    public Value value() {
        return value.setJson(json, start, end);
    }

    /** Moves to before the first member of this container. */
    public JsonCursor open() {
        members.wrap(json, start).knowing(ends);
        taken = 0;
        return this;
    }

    /** The next member, or null. */
    public @Nullable JsonCursor next() {
        if (!members.next()) {
            return null;
        }
        return members.isObject()
                ? show(members.start(), members.keyEnd(), members.valueStart(), members.valueEnd())
                : show(taken, taken++, members.valueStart(), members.valueEnd());
    }

    /** Finds this map's fields, for {@link #field}. A field with another key is a fault unless it is null, since it would be dropped. */
    public void select(FieldKeys keys) {
        if (!isMap()) {
            throw parent == null ? notAMap() : mismatch("a map");
        }
        selected = selected.length < keys.size() * INTS_PER_FIELD ? new int[keys.size() * INTS_PER_FIELD] : selected;
        Arrays.fill(selected, 0, keys.size() * INTS_PER_FIELD, 0);
        int number = -1;
        for (JsonCursor field = open().next(); field != null; field = next()) {
            number = keys.find(field, number + 1);
            if (number != FieldKeys.ABSENT) {
                int at = number * INTS_PER_FIELD;
                selected[at] = field.keyStart;
                selected[at + 1] = field.keyEnd;
                selected[at + 2] = field.start;
                selected[at + 3] = field.end;
            } else if (!field.isNull() && !field.key().equals(XML_ORDER)) {
                throw fault(
                        field.place() + " has no place in the schema. Add it there, or drop it with a remove stage.");
            }
        }
    }

    /** A selected field, or null if the map lacks it. */
    public @Nullable JsonCursor field(int number) {
        int at = number * INTS_PER_FIELD;
        return selected[at + 3] == 0 ? null : show(selected[at], selected[at + 1], selected[at + 2], selected[at + 3]);
    }

    public String key() {
        return value.setJson(json, keyStart, keyEnd).string();
    }

    /** Appends the value's key as JSON. */
    public TextBuffer appendKey(TextBuffer out) {
        return out.append(json, keyStart, keyEnd);
    }

    /** Appends the last step of the value's field path. */
    public TextBuffer appendStep(TextBuffer out) {
        boolean isWord = keyEnd - keyStart > 2;
        for (int at = keyStart + 1; at < keyEnd - 1; at++) {
            isWord &= json[at] == '_' || (json[at] > 0 && Character.isLetterOrDigit(json[at]));
        }
        return isWord ? out.append('/').append(json, keyStart + 1, keyEnd - 1) : out.append(FieldPath.stepTo(key()));
    }

    public boolean hasKey(byte[] quoted) {
        return JsonText.isSame(json, keyStart, keyEnd, quoted);
    }

    /** The value's field attributes. The empty name holds its type, if JSON does not show the type. */
    public Map<String, String> notes() {
        return noteReach < 0 ? Map.of() : notes.getOrDefault(place(), Map.of());
    }

    public @Nullable FieldType notedType() {
        String noted = noteReach < 0 ? null : notes().get(TYPE);
        return noted == null ? null : FieldType.valueOf(noted);
    }

    public FieldType type() {
        FieldType noted = notedType();
        return noted != null
                ? noted
                : isMap()
                        ? FieldType.MAP
                        : isList() ? FieldType.LIST : isText() ? FieldType.STRING : FieldType.of(value());
    }

    /** The value's field path. */
    public String place() {
        return parent == null ? "/" : path();
    }

    public RecordFault mismatch(String wanted) {
        String shown = isMap()
                ? "a map"
                : isList()
                        ? "a list"
                        : isText()
                                ? "the string " + Names.quote(value().string())
                                : Names.quote(source()).replace("'", "");
        return fault(place() + " is " + shown + ", and the schema needs " + wanted
                + ". Change the schema, or the field with a convert stage.");
    }

    public RecordFault lacks(String key) {
        return fault((parent == null ? "" : path()) + FieldPath.ROOT.child(key)
                + " is missing, and the schema needs it. Set it, or let it be null there.");
    }

    public static RecordFault notAMap() {
        return fault("The record is not a map, so it has no columns. Put it in a field with an expression stage.");
    }

    private static RecordFault tooDeep() {
        return new RecordFault(
                ErrorCode.JSON_TOO_DEEP.name(),
                "The record is nested deeper than " + MAX_DEPTH
                        + " levels, which is the most for this format. Flatten it, or write it as json.");
    }

    private static RecordFault fault(String message) {
        return new RecordFault("SCHEMA_MISMATCH", message);
    }

    private String path() {
        if (path == null) {
            path = parent == null
                    ? ""
                    : parent.path()
                            + (parent.isMap()
                                    ? FieldPath.stepTo(new Value()
                                            .setJson(json, keyStart, keyEnd)
                                            .string())
                                    : "[" + keyStart + "]");
        }
        return path;
    }

    private JsonCursor show(int from, int to, int valueStart, int valueEnd) {
        JsonCursor shown = child == null ? new JsonCursor(this, levelsLeft - 1) : child;
        child = shown;
        shown.keyStart = from;
        shown.keyEnd = to;
        shown.noteReach = noteReach - (to - from) / MOST_BYTES_PER_CHAR;
        shown.moveTo(json, valueStart, valueEnd, notes).ends = ends;
        return shown;
    }
}
