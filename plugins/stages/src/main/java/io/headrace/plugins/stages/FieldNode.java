package io.headrace.plugins.stages;

import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.VisitedField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One field of a {@link FieldTree}: a span of JSON, with its type and attributes. A map or list gets nodes for its
 * members only when they are asked for. The {@link VisitedField} methods describe the place where the field was read.
 */
final class FieldNode implements VisitedField {
    /** The name of the note that holds a type, in {@link Fields#notes}. */
    private static final String TYPE = "";

    private static final byte[] NULL = {'n', 'u', 'l', 'l'};
    private static final byte[] MAP = {'{', '}'};
    private static final byte[] LIST = {'[', ']'};

    private final FieldTree tree;
    private @Nullable FieldNode parent;
    private @Nullable String key;
    private int index = -1;
    private @Nullable FieldPath path;

    /** The span of the key and its colon in the record's JSON. */
    private int keyStart;

    private int keyEnd;
    private byte[] json;
    private int start;
    private int end;

    /** Never changed in place, so copies share it. */
    private Map<String, String> notes = Map.of();

    private @Nullable Map<String, FieldNode> members;

    /** A removed element stays here, so that the indexes of the others hold until the tree is written. */
    private @Nullable List<FieldNode> elements;

    /** A container's value, kept so that an expression unpacks it once and not for each of its members. */
    private @Nullable Value unpacked;

    private boolean edited;
    private boolean removed;

    private FieldNode(FieldTree tree, byte[] json, int start, int end) {
        tree.countNode();
        this.tree = tree;
        this.json = json;
        this.start = start;
        this.end = end;
    }

    static FieldNode root(FieldTree tree, Fields fields) {
        FieldNode root =
                new FieldNode(tree, fields.json().array(), 0, fields.json().length());
        root.readNotes(fields);
        return root;
    }

    /** A null that belongs nowhere yet. */
    static FieldNode blank(FieldTree tree) {
        return new FieldNode(tree, NULL, 0, NULL.length);
    }

    @Override
    public FieldPath path() {
        if (path == null) {
            path = parent == null
                    ? FieldPath.ROOT
                    : key == null ? parent.path().child(index) : parent.path().child(key);
        }
        return path;
    }

    @Override
    public String name() {
        return key != null ? key : parent == null ? "" : parent.name();
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    public FieldType type() {
        String noted = notes.get(TYPE);
        if (noted != null) {
            return FieldType.valueOf(noted);
        }
        return isMap() ? FieldType.MAP : isList() ? FieldType.LIST : FieldType.of(value(tree.scratch));
    }

    @Override
    public Value value(Value scratch) {
        if (isContainer()) {
            if (unpacked == null) {
                unpacked = new Value().setJson(json, start, end);
            }
            return unpacked;
        }
        scratch.setJson(json, start, end);
        if (hasNotedType()) {
            type().restore(scratch);
        }
        return scratch;
    }

    @Override
    public @Nullable String attribute(String name) {
        return name.equals(TYPE) ? null : notes.get(name);
    }

    @Override
    public @Nullable FieldNode parent() {
        return parent;
    }

    @Override
    public @Nullable FieldNode member(String name) {
        return isMap() ? members().get(name) : null;
    }

    @Nullable
    FieldNode element(int position) {
        FieldNode element =
                isList() && position < elements().size() ? elements().get(position) : null;
        return element == null || element.removed ? null : element;
    }

    boolean isMap() {
        return json[start] == '{';
    }

    boolean isList() {
        return json[start] == '[';
    }

    boolean isContainer() {
        return isMap() || isList();
    }

    boolean isNull() {
        return json[start] == 'n';
    }

    boolean isEdited() {
        return edited;
    }

    /** Whether the field has a type that its JSON does not show. */
    boolean hasNotedType() {
        return notes.containsKey(TYPE);
    }

    boolean hasJson(TextBuffer other) {
        return Arrays.equals(json, start, end, other.array(), 0, other.length());
    }

    /** A map's members or a list's elements, in order. Any other field has none. */
    Collection<FieldNode> children() {
        if (isList()) {
            return elements().stream().filter(element -> !element.removed).toList();
        }
        return isMap() ? members().values() : List.of();
    }

    /** A map's members by their present keys. */
    Map<String, FieldNode> entries() {
        return Collections.unmodifiableMap(members());
    }

    /** The same value, type and attributes in a node that belongs nowhere yet. The two share the fields inside them. */
    FieldNode copy() {
        FieldNode copy = blank(tree);
        copy.become(this);
        return copy;
    }

    /** Like {@link #copy}, but later edits inside either node leave the other as it is. */
    FieldNode deepCopy() {
        FieldNode copy = copy();
        if (members != null) {
            members.forEach((name, member) -> copy.put(name, member.deepCopy()));
        } else if (elements != null) {
            copy.setEmptyList();
            children().forEach(element -> copy.add(element.deepCopy()));
        }
        return copy;
    }

    /** Takes another node's value, type and attributes. */
    void become(FieldNode other) {
        replace(other.json, other.start, other.end);
        notes = other.notes;
        members = other.members == null ? null : new LinkedHashMap<>(other.members);
        elements = other.elements == null ? null : new ArrayList<>(other.elements);
    }

    /** Takes the value, type and attributes of a record that is one plain value. */
    void become(Fields single) {
        setJson(single.json(), null);
        notes = new LinkedHashMap<>(single.notes().getOrDefault(FieldPath.ROOT.toString(), Map.of()));
        tree.hasNotes |= !notes.isEmpty();
    }

    /** Sets the value, and keeps the attributes. A null keeps the field's type too. */
    FieldNode set(Value value) {
        FieldType type = value.isNull() ? type() : value.hiddenType();
        setJson(value.writeJson(tree.buffer.clear()), type == FieldType.STRING ? null : type);
        return this;
    }

    FieldNode setEmptyMap() {
        return setEmpty(MAP);
    }

    FieldNode setEmptyList() {
        return setEmpty(LIST);
    }

    /** Sets an attribute, or removes it if the value is null. */
    void setAttribute(String name, @Nullable String value) {
        if (value != null || notes.containsKey(name)) {
            notes = new LinkedHashMap<>(notes);
            notes.compute(name, (unused, old) -> value);
            tree.hasNotes = true;
            touch();
        }
    }

    /** Puts a node that belongs nowhere in this map: in the place of the member with that key, or else at the end. */
    void put(String name, FieldNode member) {
        tree.countBytes(name.length());
        member.key = name;
        members().put(name, adopt(member));
    }

    /** Puts a node that belongs nowhere in this list. Returns false if the position is more than one past its end. */
    boolean put(int position, FieldNode element) {
        if (position > elements().size()) {
            return false;
        }
        element.index = position;
        if (position == elements().size()) {
            elements().add(adopt(element));
        } else {
            elements().set(position, adopt(element));
        }
        return true;
    }

    void add(FieldNode element) {
        put(elements().size(), element);
    }

    /** Takes the field out of its map or list. The root becomes null. */
    void remove() {
        if (parent == null) {
            become(blank(tree));
            return;
        }
        removed = true;
        if (parent.members != null) {
            parent.members.remove(key, this);
        }
        parent.touch();
    }

    /** Appends the field's JSON. A map or list in which nothing was edited keeps its bytes. */
    void writeJson(TextBuffer out) {
        if (!edited || (members == null && elements == null)) {
            tree.requireRoom(out.append(json, start, end));
            return;
        }
        int empty = out.append(isMap() ? '{' : '[').length();
        for (FieldNode child : children()) {
            Trees.separate(out, empty);
            if (child.keyEnd > child.keyStart) {
                out.append(json, child.keyStart, child.keyEnd);
            } else if (child.key != null) {
                JsonText.quote(child.key, out).append(':');
            }
            child.writeJson(out);
        }
        out.append(isMap() ? '}' : ']');
    }

    /** Gives the field at {@code place}, and the fields inside it, the types and attributes of this node's. */
    void writeNotes(Fields fields, FieldPath place) {
        notes.forEach((name, value) -> fields.setAttribute(place, name, value));
        if (members != null || elements != null) {
            int position = 0;
            for (FieldNode child : children()) {
                if (!child.notes.isEmpty() || child.isContainer()) {
                    child.writeNotes(fields, child.key == null ? place.child(position) : place.child(child.key));
                }
                position++;
            }
        }
    }

    /** Gives a node to each field that has notes, so that the notes follow it. */
    private void readNotes(Fields fields) {
        if (!fields.notes().isEmpty() && fields.hasNotes(path())) {
            notes = fields.notes().getOrDefault(path().toString(), Map.of());
            children().forEach(child -> child.readNotes(fields));
        }
    }

    private Map<String, FieldNode> members() {
        if (members == null) {
            members = new LinkedHashMap<>();
            for (Members member = new Members().wrap(json, start); member.next(); ) {
                FieldNode child = childAt(member);
                child.key = member.key();
                child.keyStart = member.start();
                child.keyEnd = member.valueStart();
                if (members.put(child.key, child) != null) {
                    touch(); // An earlier duplicate must not outlive the hiding or removal of its key.
                }
            }
        }
        return members;
    }

    private List<FieldNode> elements() {
        if (elements == null) {
            elements = new ArrayList<>();
            for (Members member = new Members().wrap(json, start); member.next(); ) {
                FieldNode child = childAt(member);
                child.index = elements.size();
                elements.add(child);
            }
        }
        return elements;
    }

    private FieldNode childAt(Members member) {
        FieldNode child = new FieldNode(tree, json, member.valueStart(), member.valueEnd());
        child.parent = this;
        return child;
    }

    private FieldNode adopt(FieldNode child) {
        child.parent = this;
        touch();
        return child;
    }

    private FieldNode setEmpty(byte[] container) {
        replace(container, 0, container.length);
        setAttribute(TYPE, null);
        return this;
    }

    private void setJson(TextBuffer text, @Nullable FieldType type) {
        tree.countBytes(Math.max(0, text.length() - (end - start)));
        replace(Arrays.copyOf(text.array(), text.length()), 0, text.length());
        setAttribute(TYPE, type == null ? null : type.name());
    }

    private void replace(byte[] newJson, int newStart, int newEnd) {
        json = newJson;
        start = newStart;
        end = newEnd;
        members = null;
        elements = null;
        unpacked = null;
        touch();
    }

    private void touch() {
        edited = true;
        for (FieldNode above = parent; above != null && !above.edited; above = above.parent) {
            above.edited = true;
        }
    }
}
