package io.headrace.engine.value;

import io.headrace.engine.RecordFault;
import java.util.Arrays;

/**
 * A JSON value that is read and edited by path. Only the containers along a path are scanned, the root's members just
 * once, and an edit splices the text, so whatever is not edited keeps its bytes. Of duplicate keys the last wins.
 */
public final class Document {
    /** StreamSets' code for a field that cannot be set. */
    private static final String UNSETTABLE = "EXPR_04";

    private static final int UNINDEXED = -1;
    private static final int NONE = -1;
    private static final int INTS_PER_MEMBER = 4;
    private static final int FIRST_INDEX_INTS = 16 * INTS_PER_MEMBER;

    /** A root object with more members is searched without an index, which could be larger than the record. */
    private static final int MAX_INDEXED_MEMBERS = 1 << 16;

    private static final int TOO_WIDE = -2;

    private final TextBuffer json = new TextBuffer();
    private final TextBuffer insertion = new TextBuffer();
    private final Members members = new Members();

    /** For each member of a root object: its start, its key's end, and its value's start and end. */
    private int[] index = new int[FIRST_INDEX_INTS];

    private int indexed = UNINDEXED;

    /** Whether a root key has an escape. Without any, a key has one spelling, and most are ruled out by their length or first byte. */
    private boolean hasEscapes;

    /** How far the last search got: the steps it took and the member it stopped at. */
    private int reached;

    private int container;
    private int memberStart;
    private int start;
    private int end;

    /** The size of the container in which the last search failed. */
    private int siblings;

    /** The deepest step at which the last search met duplicate keys, and where the last of those members starts. */
    private int shadowedLevel;

    private int shadowingStart;
    private int shadowedContainer;

    /** Empties the document and returns the buffer to write its new JSON to, with no space around it. */
    public TextBuffer reset() {
        if (json.isStretched()) {
            members.forget();
        }
        indexed = UNINDEXED;
        return json.clear();
    }

    /** Empties the document, and lets go of all the memory that a large record took. */
    void release() {
        json.release();
        insertion.release();
        members.forget();
        index = new int[FIRST_INDEX_INTS];
        indexed = UNINDEXED;
    }

    void exchange(TextBuffer newJson) {
        members.forget();
        indexed = UNINDEXED;
        json.exchange(newJson);
    }

    public TextBuffer json() {
        return json;
    }

    /** Whether the field exists. If so, {@link #start} and {@link #end} are its span in {@link #json}. */
    public boolean find(FieldPath path) {
        start = 0;
        end = json.length();
        shadowedLevel = NONE;
        for (reached = 0; reached < path.depth(); reached++) {
            FieldPath.Step step = path.step(reached);
            container = start;
            if (json.array()[start] != (step.key == null ? '[' : '{')
                    || !((reached == 0 && step.key != null) ? enterRoot(step) : enter(step))) {
                return false;
            }
        }
        return true;
    }

    public int start() {
        return start;
    }

    public int end() {
        return end;
    }

    /** Sets a field to this JSON, making the parents that are missing or null. An index equal to a list's size appends. */
    void set(FieldPath path, TextBuffer value) {
        if (findToEdit(path)) {
            splice(start, end, value);
            return;
        }
        FieldPath.Step step = path.step(reached);
        byte opening = json.array()[start];
        insertion.clear();
        if (opening == 'n') {
            splice(start, end, nest(path, reached, value));
            return;
        }
        if (opening != (step.key == null ? '[' : '{') || (step.key == null && step.index != siblings)) {
            throw unsettable(path, reached);
        }
        if (siblings > 0) {
            insertion.append(',');
        }
        int at = end - 1;
        int member = at + insertion.length();
        if (step.key != null) {
            insertion.append(step.quoted, 0, step.quoted.length).append(':');
        }
        splice(at, at, nest(path, reached + 1, value));
        if (reached == 0 && step.key != null && indexed != TOO_WIDE) {
            addToIndex(member, member + step.quoted.length, member + step.quoted.length + 1, at + insertion.length());
        }
    }

    /** Removes a field other than the root, and returns whether it was there. */
    boolean remove(FieldPath path) {
        boolean found = findToEdit(path);
        if (found) {
            removeMember(memberStart, end);
        }
        return found;
    }

    /** Drops shadowed duplicates on the way, so that an old value cannot outlive its masking or removal. */
    private boolean findToEdit(FieldPath path) {
        boolean found = find(path);
        while (shadowedLevel != NONE) {
            dropShadowed(path.step(shadowedLevel));
            found = find(path);
        }
        return found;
    }

    /** Moves the container's other members over the duplicates, in one pass. */
    private void dropShadowed(FieldPath.Step step) {
        byte[] bytes = json.array();
        members.wrap(bytes, shadowedContainer).next();
        int written = members.start();
        while (members.start() < shadowingStart) {
            int from = members.start();
            boolean isShadowed = step.isKey(bytes, from, members.keyEnd());
            members.next();
            if (!isShadowed) {
                System.arraycopy(bytes, from, bytes, written, members.start() - from);
                written += members.start() - from;
            }
        }
        json.delete(written, shadowingStart);
        indexed = UNINDEXED;
    }

    private boolean enter(FieldPath.Step step) {
        boolean found = false;
        byte[] bytes = json.array();
        members.wrap(bytes, start);
        for (siblings = 0; !(found && step.key == null) && members.next(); siblings++) {
            if (step.matches(bytes, members, siblings)) {
                moveTo(members.start(), members.valueStart(), members.valueEnd(), found);
                found = true;
            }
        }
        return found;
    }

    private boolean enterRoot(FieldPath.Step step) {
        byte[] bytes = json.array();
        if (indexed == UNINDEXED) {
            indexRoot(bytes);
        }
        if (indexed == TOO_WIDE) {
            return enter(step);
        }
        boolean found = false;
        for (int i = 0; i < indexed; i += INTS_PER_MEMBER) {
            if ((hasEscapes || (index[i + 1] - index[i] == step.quoted.length && bytes[index[i] + 1] == step.quoted[1]))
                    && step.isKey(bytes, index[i], index[i + 1])) {
                moveTo(index[i], index[i + 2], index[i + 3], found);
                found = true;
            }
        }
        siblings = indexed / INTS_PER_MEMBER;
        return found;
    }

    /** What {@link Members} does, with its state in locals: a flow spends more time here than anywhere else. */
    private void indexRoot(byte[] bytes) {
        indexed = 0;
        hasEscapes = false;
        for (int at = JsonText.skipSpace(bytes, 1); bytes[at] == '"'; ) {
            if (indexed == MAX_INDEXED_MEMBERS * INTS_PER_MEMBER) {
                indexed = TOO_WIDE;
                return;
            }
            int keyEnd = JsonText.nextQuoteOrEscape(bytes, at + 1) + 1;
            if (bytes[keyEnd - 1] != '"') {
                hasEscapes = true;
                keyEnd = JsonText.skipString(bytes, at);
            }
            int valueStart = JsonText.skipSpace(bytes, JsonText.skipSpace(bytes, keyEnd) + 1);
            int valueEnd = JsonText.skipValue(bytes, valueStart);
            addToIndex(at, keyEnd, valueStart, valueEnd);
            at = JsonText.skipSpace(bytes, valueEnd);
            at = bytes[at] == ',' ? JsonText.skipSpace(bytes, at + 1) : at;
        }
    }

    private void moveTo(int member, int valueStart, int valueEnd, boolean shadowsAnother) {
        if (shadowsAnother) {
            shadowedLevel = reached;
            shadowedContainer = container;
            shadowingStart = member;
        }
        memberStart = member;
        start = valueStart;
        end = valueEnd;
    }

    private void addToIndex(int member, int keyEnd, int valueStart, int valueEnd) {
        if (indexed == index.length) {
            index = Arrays.copyOf(index, 2 * indexed);
        }
        index[indexed++] = member;
        index[indexed++] = keyEnd;
        index[indexed++] = valueStart;
        index[indexed++] = valueEnd;
    }

    /** Adds the value to the insertion, inside a new container for each step from {@code level}. */
    private TextBuffer nest(FieldPath path, int level, TextBuffer value) {
        if (level == path.depth()) {
            return insertion.append(value);
        }
        FieldPath.Step step = path.step(level);
        if (step.key != null) {
            insertion.append('{').append(step.quoted, 0, step.quoted.length).append(':');
        } else if (step.index == 0) {
            insertion.append('[');
        } else {
            throw unsettable(path, level);
        }
        return nest(path, level + 1, value).append(step.key != null ? '}' : ']');
    }

    private void splice(int from, int to, TextBuffer content) {
        json.replace(from, to, content);
        if (from == 0) {
            indexed = UNINDEXED;
        }
        for (int i = 0; i < indexed; i++) {
            if (index[i] > from) {
                index[i] += content.length() - (to - from);
            }
        }
    }

    private void removeMember(int from, int to) {
        byte[] bytes = json.array();
        int after = JsonText.skipSpace(bytes, to);
        int before = from - 1;
        while (bytes[before] <= ' ') {
            before--;
        }
        if (bytes[after] == ',') {
            json.delete(from, JsonText.skipSpace(bytes, after + 1));
        } else {
            json.delete(bytes[before] == ',' ? before : from, to);
        }
        indexed = UNINDEXED;
    }

    private static RecordFault unsettable(FieldPath path, int level) {
        FieldPath.Step step = path.step(level);
        return new RecordFault(
                UNSETTABLE,
                "Cannot set " + path + ": what should hold " + step + " is not "
                        + (step.key != null ? "a map" : "a list that reaches that index")
                        + ". Set that field first, or guard the stage with 'when'.");
    }
}
