package io.headrace.engine.value;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record's value, read and edited by {@link FieldPath}. The value stays JSON text, and whatever is not edited keeps
 * its bytes.
 *
 * <p>Beside the JSON are notes on what JSON cannot show: a field's attributes, and under the empty name the type of a
 * date, decimal or byte array. For a record without notes, nothing here allocates.
 */
public final class Fields {
    private static final String TYPE = "";

    final Notes notes = new Notes();

    private final Document document = new Document();
    private final TextBuffer encoded = new TextBuffer();
    private final SharedArray shared = new SharedArray();
    private boolean edited;

    /** Empties the fields, and returns the buffer to write a record's JSON to. */
    public TextBuffer load() {
        notes.clear();
        edited = false;
        encoded.clear();
        return document.reset();
    }

    /** Does the same as {@link #load()}, for JSON of about this size. */
    public TextBuffer load(int bytes) {
        TextBuffer json = load();
        if (TextBuffer.isHuge(bytes)) {
            json.use(shared.borrow(bytes));
        }
        return json;
    }

    /** Forgets everything, and lets go of the memory that a large record took. No value read from it may be used afterwards. */
    public void release() {
        document.release();
        encoded.release();
        shared.giveBack();
        load();
    }

    /** Replaces the whole value: empties the fields, and returns the buffer to write valid JSON to. */
    public TextBuffer rebuild() {
        TextBuffer json = load();
        edited = true;
        return json;
    }

    /** Takes over the JSON in a buffer, which gets the old JSON in return. The caller keeps the notes true. */
    public void exchangeJson(TextBuffer json) {
        document.exchange(json);
        edited = true;
    }

    public boolean isEdited() {
        return edited;
    }

    public Document document() {
        return document;
    }

    /** The whole value as JSON on one line. Do not change the buffer. */
    public TextBuffer json() {
        return document.json();
    }

    /** The notes by field path, and then by name. */
    public Map<String, Map<String, String>> notes() {
        return notes.byPath;
    }

    /**
     * Reads a field into {@code out}, or null if it is missing. The value is valid until the next edit. Returns
     * whether the field exists.
     */
    public boolean get(FieldPath path, Value out) {
        if (!document.find(path)) {
            out.setNull();
            return false;
        }
        out.setJson(json().array(), document.start(), document.end());
        String noted = attribute(path, TYPE);
        if (noted != null) {
            FieldType.valueOf(noted).restore(out);
        }
        return true;
    }

    /** A field's type, or null if the field is missing. */
    public @Nullable FieldType type(FieldPath path, Value scratch) {
        String noted = attribute(path, TYPE);
        return !get(path, scratch) ? null : noted != null ? FieldType.valueOf(noted) : FieldType.of(scratch);
    }

    /**
     * Sets a field, and creates any missing parents. The field keeps its attributes, and also its type if the value is
     * null.
     *
     * @throws io.headrace.engine.RecordFault if a parent is not a map, or not a list that reaches the index
     */
    public void set(FieldPath path, Value value) {
        FieldType hidden = value.hiddenType();
        boolean keepsType = value.isNull();
        setJson(path, value.writeJson(encoded.clear()));
        if (hidden != null) {
            setType(path, hidden);
        } else if (!keepsType) {
            dropType(path);
        }
    }

    /** Sets a field to valid JSON, and drops the notes below it. */
    public void setJson(FieldPath path, TextBuffer json) {
        document.set(path, json);
        edited = true;
        if (!notes.isEmpty()) {
            notes.dropInside(path.toString());
        }
    }

    public void setType(FieldPath path, FieldType type) {
        setAttribute(path, TYPE, type.name());
    }

    /** Leaves the field with the type that its JSON shows. */
    public void dropType(FieldPath path) {
        setAttribute(path, TYPE, null);
    }

    /** Removes a field, if it exists. */
    public void remove(FieldPath path) {
        if (document.remove(path)) {
            edited = true;
            if (!notes.isEmpty()) {
                notes.drop(path.toString());
                closeGap(path);
            }
        }
    }

    /** Moves a field that exists, with its notes. */
    public void move(FieldPath from, FieldPath to) {
        document.find(from);
        encoded.clear().append(json().array(), document.start(), document.end());
        Map<String, Map<String, String>> moved = notesBelow(from, to);
        remove(from);
        setJson(to, encoded);
        if (!notes.isEmpty() || !moved.isEmpty()) {
            notes.byPath.remove(to.toString());
            notes.byPath.putAll(moved);
        }
    }

    /** An attribute of one field, or null if the field lacks it. */
    public @Nullable String attribute(FieldPath path, String name) {
        Map<String, String> ofField = notes.isEmpty() ? null : notes.byPath.get(path.toString());
        return ofField == null ? null : ofField.get(name);
    }

    /** Sets an attribute of one field, or removes it if the value is null. */
    public void setAttribute(FieldPath path, String name, @Nullable String value) {
        if (value != null) {
            notes.put(path.toString(), name, value);
        } else if (!notes.isEmpty() && notes.byPath.containsKey(path.toString())) {
            notes.byPath.get(path.toString()).remove(name);
        }
    }

    /** The fields that a pattern matches, last first. To edit them all, use a {@link PatternEditor}, which is far quicker. */
    public List<FieldPath> expand(FieldPath pattern) {
        List<FieldPath> found = new ArrayList<>();
        Fields copy = new Fields();
        copy.load().append(json());
        PatternEditor editor = new PatternEditor(pattern);
        editor.edit(copy, match -> found.add(FieldPath.parse(editor.place())));
        Collections.reverse(found);
        return found;
    }

    /** Whether this field, or any field inside it, has a note. */
    public boolean hasNotes(FieldPath path) {
        return !notes.isEmpty() && notes.touch(path.toString());
    }

    /** Copies of the notes at and below one path, as they would be at another. */
    public Map<String, Map<String, String>> notesBelow(FieldPath from, FieldPath to) {
        if (notes.isEmpty()) {
            return Map.of();
        }
        Notes copies = new Notes();
        notes.copy(from.toString(), copies, to.toString());
        return copies.byPath;
    }

    /** Copies of all the notes except those at and below one path. */
    public Map<String, Map<String, String>> notesOutside(FieldPath path) {
        Notes copies = new Notes();
        notes.copy(Notes.ROOT, copies, Notes.ROOT);
        copies.drop(path.toString());
        return copies.byPath;
    }

    private void closeGap(FieldPath removed) {
        FieldPath.Step last = removed.step(removed.depth() - 1);
        if (last.key == null) {
            String list = removed.toString().substring(0, removed.toString().lastIndexOf('['));
            notes.closeGap(list.isEmpty() ? Notes.ROOT : list, last.index);
        }
    }
}
