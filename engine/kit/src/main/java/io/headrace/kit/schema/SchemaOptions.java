package io.headrace.kit.schema;

/**
 * What a schema says beside its fields.
 *
 * @param nullable whether every field may be null, or only those that were seen to be
 */
public record SchemaOptions(String name, String namespace, String doc, boolean nullable) {
    public static final SchemaOptions INFERRED = new SchemaOptions("record", "", "", true);
}
