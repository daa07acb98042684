package io.headrace.plugins.scripting;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The members of {@code sdc} that stages and sources share. The names are StreamSets'. */
public abstract class Sdc {
    static final Map<FieldType, TypedNull> NULLS_BY_TYPE =
            Stream.of(FieldType.values()).collect(Collectors.toUnmodifiableMap(type -> type, TypedNull::new));

    public final TypedNull NULL_BOOLEAN = nullOf(FieldType.BOOLEAN);
    public final TypedNull NULL_CHAR = nullOf(FieldType.CHAR);
    public final TypedNull NULL_BYTE = nullOf(FieldType.BYTE);
    public final TypedNull NULL_SHORT = nullOf(FieldType.SHORT);
    public final TypedNull NULL_INTEGER = nullOf(FieldType.INTEGER);
    public final TypedNull NULL_LONG = nullOf(FieldType.LONG);
    public final TypedNull NULL_FLOAT = nullOf(FieldType.FLOAT);
    public final TypedNull NULL_DOUBLE = nullOf(FieldType.DOUBLE);
    public final TypedNull NULL_DATE = nullOf(FieldType.DATE);
    public final TypedNull NULL_DATETIME = nullOf(FieldType.DATETIME);
    public final TypedNull NULL_TIME = nullOf(FieldType.TIME);
    public final TypedNull NULL_DECIMAL = nullOf(FieldType.DECIMAL);
    public final TypedNull NULL_BYTE_ARRAY = nullOf(FieldType.BYTE_ARRAY);
    public final TypedNull NULL_STRING = nullOf(FieldType.STRING);
    public final TypedNull NULL_LIST = nullOf(FieldType.LIST);
    public final TypedNull NULL_MAP = nullOf(FieldType.MAP);

    public final Logger log;
    public final Map<String, String> userParams;
    public final Object state;

    final Interpreter interpreter;

    private final Language language;
    private final ReentrantLock imports = new ReentrantLock();

    /** Call it on the script's thread. */
    Sdc(Language language, MainScript program, String owner) {
        this.language = language;
        this.interpreter = language.start();
        this.log = LoggerFactory.getLogger("script." + owner);
        this.userParams = new LinkedHashMap<>(program.params());
        this.state = requireNonNull(interpreter.toScript(new LinkedHashMap<>()));
    }

    public abstract boolean isPreview();

    public abstract boolean isStopped();

    public final Map<String, String> pipelineParameters() {
        return userParams;
    }

    /** Every map keeps its order. */
    public final Object createMap(boolean isListMap) {
        return requireNonNull(interpreter.toScript(new LinkedHashMap<>()));
    }

    public final ScriptRecord createRecord(String sourceId) {
        return new ScriptRecord(sourceId, Map.of(), false, interpreter);
    }

    public final ScriptRecord createEvent(String type, int version) {
        Map<String, String> attributes = new LinkedHashMap<>();
        attributes.put("sdc.event.type", type);
        attributes.put("sdc.event.version", Integer.toString(version));
        attributes.put("sdc.event.creation_timestamp", Long.toString(System.currentTimeMillis()));
        return new ScriptRecord("event:" + type, attributes, true, interpreter);
    }

    /** The field's value, or if that is null the typed null that stands for it. */
    public final @Nullable Object getFieldNull(ScriptRecord record, String path) {
        WrittenRecord now = snapshot(record, null);
        Fields fields = new Fields();
        fields.load().append(now.json);
        fields.notes().putAll(now.notes);
        Value value = new Value();
        FieldType type = fields.type(FieldPath.parse(path), value);
        return type != null && value.isNull() ? NULLS_BY_TYPE.get(type) : interpreter.toScript(value.object());
    }

    public final void importLock() {
        imports.lock();
    }

    public final void importUnlock() {
        imports.unlock();
    }

    final WrittenRecord snapshot(ScriptRecord record, @Nullable String error) {
        return new WrittenRecord(record, error, interpreter, language);
    }

    final WrittenRecord snapshotOfEvent(ScriptRecord event) {
        if (!event.isEvent) {
            throw new IllegalArgumentException(
                    "SCRIPTING_07 - This is an ordinary record. Make events with sdc.createEvent.");
        }
        return snapshot(event, null);
    }

    private static TypedNull nullOf(FieldType type) {
        return requireNonNull(NULLS_BY_TYPE.get(type));
    }
}
