package io.headrace.plugins.formats.avro;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.HeapShare;
import io.headrace.engine.value.FieldType;
import io.headrace.kit.schema.SchemaOptions;
import io.headrace.kit.schema.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** Parses Avro schemas, and makes them from shapes. */
final class AvroSchemas {
    /** On a field whose key is not an Avro name: that key. */
    static final String KEY = "headrace.key";

    /** On a type that stands for one that Avro lacks: its name. */
    static final String TYPE = "headrace.type";

    /** The only column of records that have no fields to make columns of. */
    static final String WHOLE_RECORD = "json";

    private static final int MAX_PRECISION = 1000;

    /** A parsed schema takes about 30 times the room of its text. */
    private static final int MAX_SCHEMA_CHARS = HeapShare.part(64);

    private static final Set<String> PRIMITIVES =
            Set.of("null", "boolean", "int", "long", "float", "double", "bytes", "string");

    /** By the last word of a logical type's name. */
    private static final Map<String, Long> UNITS_PER_SECOND =
            Map.of("millis", 1000L, "micros", 1_000_000L, "nanos", 1_000_000_000L);

    private final Map<String, Integer> recordNames = new HashMap<>();
    private final SchemaOptions options;

    private AvroSchemas(SchemaOptions options) {
        this.options = options;
    }

    /** Throws an {@link IllegalArgumentException} for a bad schema. Files of other writers may have any names. */
    static Schema parse(String text, boolean strictly) {
        if (text.length() > MAX_SCHEMA_CHARS) {
            throw new IllegalArgumentException("the schema is over a 64th of the heap. Raise -Xmx.");
        }
        try {
            return new Schema.Parser(strictly ? NameValidator.UTF_VALIDATOR : NameValidator.NO_VALIDATION)
                    .setValidateDefaults(strictly)
                    .parse(text);
        } catch (RuntimeException | StackOverflowError e) {
            if (text.matches("[^{\\[\"]*")) {
                throw new IllegalArgumentException(
                        "this is not an Avro schema, which is JSON. To read one from a file, write ${runtime:loadResource('FILE', false)}.",
                        e);
            }
            throw new IllegalArgumentException(
                    "this is not an Avro schema: "
                            + String.valueOf(e.getMessage())
                                    .lines()
                                    .findFirst()
                                    .orElse("")
                                    .replaceFirst("^[\\w.]+Exception: ", "")
                            + ". Mend it.",
                    e);
        }
    }

    static Schema of(Shape shape, SchemaOptions options) {
        return shape.type() == FieldType.MAP
                ? new AvroSchemas(options).record(shape, options.name())
                : SchemaBuilder.record(name(options.name()))
                        .fields()
                        .requiredString(WHOLE_RECORD)
                        .endRecord();
    }

    static String keyOf(Schema.Field field) {
        return requireNonNullElse(field.getProp(KEY), field.name());
    }

    /** The field type that the schema's values are read as, or null for null and unions. */
    static @Nullable FieldType typeOf(Schema schema) {
        LogicalType logical = schema.getLogicalType();
        String hint = requireNonNullElse(schema.getProp(TYPE), "");
        if (logical instanceof LogicalTypes.Decimal decimal && decimal.getPrecision() <= MAX_PRECISION) {
            return FieldType.DECIMAL;
        }
        if (perSecond(schema) > 0) {
            return logicalName(schema).startsWith("time-") ? FieldType.TIME : FieldType.DATETIME;
        }
        if (logical instanceof LogicalTypes.Date) {
            return FieldType.DATE;
        }
        return switch (schema.getType()) {
            case NULL, UNION -> null;
            case BOOLEAN -> FieldType.BOOLEAN;
            case INT -> hint.matches("BYTE|SHORT") ? FieldType.valueOf(hint) : FieldType.INTEGER;
            case LONG -> FieldType.LONG;
            case FLOAT -> FieldType.FLOAT;
            case DOUBLE -> FieldType.DOUBLE;
            case STRING -> hint.matches("CHAR|TIME|ZONED_DATETIME") ? FieldType.valueOf(hint) : FieldType.STRING;
            case ENUM -> FieldType.STRING;
            case BYTES, FIXED -> isUuid(schema) ? FieldType.STRING : FieldType.BYTE_ARRAY;
            case RECORD, MAP -> FieldType.MAP;
            case ARRAY -> FieldType.LIST;
        };
    }

    static boolean isUuid(Schema schema) {
        return schema.getType() == Schema.Type.FIXED && schema.getLogicalType() instanceof LogicalTypes.Uuid;
    }

    /** Whether the schema is of a date and time without a zone. */
    static boolean isLocal(Schema schema) {
        return logicalName(schema).startsWith("local-timestamp");
    }

    /** For a time, how many of its units make a second, and otherwise 0. */
    static long perSecond(Schema schema) {
        String name = logicalName(schema);
        return UNITS_PER_SECOND.getOrDefault(name.substring(name.lastIndexOf('-') + 1), 0L);
    }

    private static String logicalName(Schema schema) {
        return schema.getLogicalType() == null ? "" : schema.getLogicalType().getName();
    }

    private Schema record(Shape shape, String wanted) {
        String doc = recordNames.isEmpty() && !options.doc().isEmpty() ? options.doc() : null;
        String name = unique(name(wanted), recordNames);
        Map<String, Integer> taken = new HashMap<>();
        shape.keys().stream().filter(key -> key.equals(name(key))).forEach(key -> taken.put(key, 1));
        List<Schema.Field> fields = new ArrayList<>();
        for (String key : shape.keys()) {
            Schema type = maybeNull(shape.child(fields.size()), key);
            boolean isName = key.equals(name(key));
            Schema.Field field = new Schema.Field(
                    isName ? key : unique(name(key), taken),
                    type,
                    null,
                    type.isUnion() ? Schema.Field.NULL_DEFAULT_VALUE : null);
            if (!isName) {
                field.addProp(KEY, key);
            }
            fields.add(field);
        }
        String namespace = options.namespace().isEmpty()
                ? null
                : Stream.of(options.namespace().split("\\.", -1))
                        .map(AvroSchemas::name)
                        .collect(Collectors.joining("."));
        return Schema.createRecord(name, doc, namespace, false, fields);
    }

    private Schema maybeNull(Shape shape, String key) {
        Schema type = type(shape, key);
        return options.nullable() || shape.sawNull() ? Schema.createUnion(Schema.create(Schema.Type.NULL), type) : type;
    }

    private Schema type(Shape shape, String key) {
        String unit = shape.perSecond() == 1000 ? "millis" : shape.perSecond() == 1_000_000 ? "micros" : "nanos";
        return switch (shape.type()) {
            case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
            case BYTE, SHORT -> hinted(Schema.Type.INT, shape);
            case INTEGER -> Schema.create(Schema.Type.INT);
            case LONG -> Schema.create(Schema.Type.LONG);
            case FLOAT -> Schema.create(Schema.Type.FLOAT);
            case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
            case DECIMAL -> logical(LogicalTypes.decimal(shape.precision(), shape.scale()), Schema.Type.BYTES);
            case STRING -> Schema.create(Schema.Type.STRING);
            case CHAR, ZONED_DATETIME -> hinted(Schema.Type.STRING, shape);
            case BYTE_ARRAY -> Schema.create(Schema.Type.BYTES);
            case DATE -> logical(LogicalTypes.date(), Schema.Type.INT);
            case TIME ->
                switch (unit) {
                    case "millis" -> logical(LogicalTypes.timeMillis(), Schema.Type.INT);
                    case "micros" -> logical(LogicalTypes.timeMicros(), Schema.Type.LONG);
                    default -> hinted(Schema.Type.STRING, shape);
                };
            case DATETIME ->
                logical(
                        new LogicalType((shape.isLocal() ? "local-timestamp-" : "timestamp-") + unit),
                        Schema.Type.LONG);
            case MAP, LIST_MAP -> record(shape, key + "_record");
            case LIST -> Schema.createArray(maybeNull(shape.child(0), key));
        };
    }

    private static Schema logical(LogicalType logical, Schema.Type type) {
        return logical.addToSchema(Schema.create(type));
    }

    private static Schema hinted(Schema.Type type, Shape shape) {
        Schema schema = Schema.create(type);
        schema.addProp(TYPE, shape.type().name());
        return schema;
    }

    /** A name that every Avro library takes. */
    private static String name(String text) {
        String name = text.replaceAll("\\W", "_");
        return name.isEmpty() || Character.isDigit(name.charAt(0)) ? "_" + name : name;
    }

    /** {@code taken} has each name in use, with the last suffix that it was given. */
    private static String unique(String wanted, Map<String, Integer> taken) {
        String name = wanted;
        while (taken.putIfAbsent(name, 1) != null || PRIMITIVES.contains(name)) {
            name = wanted + "_" + taken.merge(wanted, 1, Integer::sum);
        }
        return name;
    }
}
