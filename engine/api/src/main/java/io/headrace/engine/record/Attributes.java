package io.headrace.engine.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.value.Fields;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A record's attributes while the record is in a flow. The stored attributes are copied only when one is changed. */
public final class Attributes {
    private static final UnsafeBuffer BEFORE = new UnsafeBuffer(ChangeHeader.BEFORE.getBytes(UTF_8));
    private static final UnsafeBuffer CONTINUED = new UnsafeBuffer(ChangeHeader.CONTINUED.getBytes(UTF_8));
    private static final UnsafeBuffer OPERATION =
            new UnsafeBuffer(ChangeHeader.Q_H_OPERATION.storedName().getBytes(UTF_8));

    private final HeaderMap shared = new HeaderMap();
    private final HeaderMap own = new HeaderMap();
    private final TextBuffer edited = new TextBuffer();
    private boolean isEdited;

    /** Shows these maps, whose bytes must stay as they are meanwhile. */
    public void wrap(HeaderMap sharedMap, HeaderMap ownMap) {
        shared.wrap(sharedMap);
        own.wrap(ownMap);
        isEdited = false;
    }

    HeaderMap shared() {
        return shared;
    }

    HeaderMap own() {
        return own;
    }

    /** Reads an attribute into {@code out}, or null if it is missing. Returns whether the attribute exists. */
    public boolean get(AttributeName name, Value out) {
        HeaderMap map = name.isReserved() ? null : holder(name.exact);
        if (map == null && name.lowerCase != null && !name.isReserved()) {
            map = holder(name.lowerCase);
        }
        if (map == null) {
            out.setNull();
            return false;
        }
        out.beginText().append(map.bytes(), map.valueOffset(), map.valueLength());
        out.endText();
        return true;
    }

    /** Sets an attribute to the value's string form, or removes it if the value is null. It allocates nothing. */
    public void set(AttributeName name, Value value) {
        if (!value.isNull()) {
            put(name.exact, value.textBytes(), value.textStart(), value.textEnd());
            return;
        }
        remove(name.exact);
        if (name.lowerCase != null) {
            remove(name.lowerCase);
        }
    }

    /** Sets an attribute. This is simpler than {@link #set}, but allocates and does not check the name. */
    public void put(String name, String value) {
        byte[] bytes = value.getBytes(UTF_8);
        put(new UnsafeBuffer(name.getBytes(UTF_8)), bytes, 0, bytes.length);
    }

    /** Gives each of the record's own entries the name that {@code renaming} returns, and drops those that get null. */
    public void renameOwn(Function<String, @Nullable String> renaming) {
        Map<String, String> entries = new LinkedHashMap<>();
        own.toMap().forEach((name, value) -> {
            String renamed = renaming.apply(name);
            if (renamed != null) {
                entries.put(renamed, value);
            }
        });
        isEdited = true;
        edited.clear();
        showEdited();
        entries.forEach(this::add);
    }

    /** Drops the record's own entries whose names start with this, in one pass. */
    void removeOwnStartingWith(UnsafeBuffer prefix) {
        startEditing();
        int length = 0;
        for (own.rewind(); own.next(); ) {
            if (own.nameLength() < prefix.capacity() || !own.nameStartsWith(prefix, 0, prefix.capacity())) {
                int size = own.entryEnd() - own.entryOffset();
                System.arraycopy(edited.array(), own.entryOffset(), edited.array(), length, size);
                length += size;
            }
        }
        edited.truncate(length);
        showEdited();
    }

    /** Adds an entry that the record does not have. Unlike {@link #put(String, String)}, it does not search the map. */
    void add(String name, String value) {
        byte[] bytes = value.getBytes(UTF_8);
        startEditing();
        append(new UnsafeBuffer(name.getBytes(UTF_8)), bytes, 0, bytes.length);
    }

    /** Whether the attributes take more bytes than this. A change record's old row does not count. */
    public boolean isOver(long limit) {
        return own.isOver(limit - shared.length());
    }

    /** Whether a change source or an envelope made the record. */
    public boolean isChange() {
        return own.find(OPERATION, 0, OPERATION.capacity());
    }

    /** Whether more records of this record's source transaction follow. */
    public boolean isContinued() {
        return own.find(CONTINUED, 0, CONTINUED.capacity());
    }

    /** Takes the record out of its source transaction. */
    public void detach() {
        if (isContinued()) {
            removeOwn(CONTINUED);
        }
    }

    /** Loads a change's old row into {@code row}, and returns whether it has one. */
    public boolean before(Fields row) {
        boolean found = own.find(BEFORE, 0, BEFORE.capacity());
        if (found) {
            row.load().append(own.bytes(), own.valueOffset(), own.valueLength());
        }
        return found;
    }

    private @Nullable HeaderMap holder(UnsafeBuffer name) {
        return own.find(name, 0, name.capacity()) ? own : shared.find(name, 0, name.capacity()) ? shared : null;
    }

    private void put(UnsafeBuffer name, byte[] value, int start, int end) {
        removeOwn(name);
        append(name, value, start, end);
    }

    private void append(UnsafeBuffer name, byte[] value, int start, int end) {
        edited.appendVarint(name.capacity())
                .append(name, 0, name.capacity())
                .appendVarint(end - start)
                .append(value, start, end);
        showEdited();
    }

    private void remove(UnsafeBuffer name) {
        if (shared.find(
                name, 0, name.capacity())) { // The shared map cannot change, so its entries become the record's own.
            startEditing();
            for (shared.rewind(); shared.next(); showEdited()) {
                if (!own.find(shared.bytes(), shared.nameOffset(), shared.nameLength())) {
                    edited.append(shared.bytes(), shared.entryOffset(), shared.entryEnd() - shared.entryOffset());
                }
            }
            shared.wrap(shared.bytes(), 0, 0);
        }
        removeOwn(name);
    }

    private void removeOwn(UnsafeBuffer name) {
        startEditing();
        if (own.find(name, 0, name.capacity())) {
            edited.delete(own.entryOffset(), own.entryEnd());
            showEdited();
        }
    }

    private void startEditing() {
        if (!isEdited) {
            isEdited = true;
            edited.clear().append(own.bytes(), own.offset(), own.length());
            showEdited();
        }
    }

    private void showEdited() {
        own.wrap(edited.view(), 0, edited.length());
    }
}
