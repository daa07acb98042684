package io.headrace.importer.mappings;

import static java.util.Objects.requireNonNullElse;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Secrets;
import io.headrace.importer.draft.Step;
import io.headrace.kit.expression.Subject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The stages that compute the values of fields. */
final class ValueMappings {
    private static final Map<String, String> PLACE_MEMBERS = Map.of(
            "COUNTRY_NAME", "/country",
            "COUNTRY_ISO_CODE", "/countryCode",
            "CITY_NAME", "/city",
            "LATITUDE", "/location/lat",
            "LONGITUDE", "/location/lon");

    /** Holds the whole answer of a geoip stage, until the wanted members have been moved out. */
    private static final String PLACE = "/_geoip";

    private ValueMappings() {}

    static void expression(Options options, Draft draft) {
        Map<String, String> fields = new LinkedHashMap<>();
        for (Options row : options.rows("expressionProcessorConfigs")) {
            String path = row.path("fieldToSet");
            String value = row.choice("expression", "");
            if (path != null && !(path.equals("/") && value.equals("${record:value('/')}"))) {
                if (fields.containsKey(path)) { // A stage sets each field once.
                    draft.addStage("expression").put("fields", fields);
                    fields = new LinkedHashMap<>();
                }
                fields.put(
                        path,
                        isCredential(path, value)
                                ? draft.secret(path, value)
                                : draft.expression(value, Subject.NEW_FIELD));
            }
        }
        Map<String, String> attributes = new LinkedHashMap<>();
        for (Options row : options.rows("headerAttributeConfigs")) {
            String name = row.text("attributeToSet");
            String value = row.choice("headerAttributeExpression", "");
            // Old versions start with a row that stores the whole record in an attribute called "/".
            if (name != null && !(name.equals("/") && value.equals("${record:value('/')}"))) {
                if (attributes.containsKey(name)) {
                    draft.addStage("expression").put("fields", fields).put("attributes", attributes);
                    fields = new LinkedHashMap<>();
                    attributes = new LinkedHashMap<>();
                }
                attributes.put(name, isCredential(name, value) ? draft.secret(name, value) : draft.expression(value));
            }
        }
        Map<String, Map<String, String>> fieldAttributes = new LinkedHashMap<>();
        for (Options row : options.rows("fieldAttributeConfigs")) {
            String path = row.path("fieldToSet");
            String name = row.text("attributeToSet");
            String value = row.choice("fieldAttributeExpression", "");
            if (path != null && name != null) {
                fieldAttributes
                        .computeIfAbsent(path, unused -> new LinkedHashMap<>())
                        .put(name, draft.expression(value));
            }
        }
        if (!fields.isEmpty() || !attributes.isEmpty() || !fieldAttributes.isEmpty()) {
            draft.addStage("expression")
                    .put("fields", fields)
                    .put("attributes", attributes)
                    .put("fieldAttributes", fieldAttributes);
        } else if (draft.steps().isEmpty()) {
            draft.note("The stage changes nothing, so it was left out.");
        }
    }

    /** Whether a field or attribute of this name is given a credential, and not something from the record. */
    private static boolean isCredential(String name, String value) {
        return Secrets.isSecretName(name)
                && !value.isEmpty()
                && !value.matches("(?s).*\\$\\{.*(\\b(record|time|field):|uuid|null).*");
    }

    static void mapper(Options options, Draft draft) {
        String key = requireNonNullElse(
                options.choice(
                        "operateOn",
                        "FIELD_VALUES",
                        Map.of("FIELD_VALUES", "value", "FIELD_NAMES", "name", "FIELD_PATHS", "path")),
                "value");
        String where = options.choice("conditionalExpression", "").strip();
        Step step = draft.addStage("map")
                .put("where", where.isEmpty() ? null : draft.expression(where, Subject.FIELD))
                .put(key, draft.expression(options.choice("mappingExpression", "${f:value()}"), Subject.FIELD));
        if (key.equals("path")) {
            String aggregate = options.choice("aggregationExpression", "");
            step.put("aggregate", aggregate.isBlank() ? null : draft.expression(aggregate, Subject.GROUP))
                    .put("append", options.flag("appendListValues", false));
        }
        if (!key.equals("value")) {
            step.put("keepOriginal", options.flag("maintainOriginalPaths", false));
            if (!options.flag("structureChangeAllowed", true)) {
                draft.note("The stage may add fields that the record did not have.");
            }
        }
        options.skip("aggregationExpression|appendListValues|maintainOriginalPaths|structureChangeAllowed");
    }

    static void replacer(Options options, Draft draft) {
        String onMissing =
                options.choice("onStagePreConditionFailure", "CONTINUE").equals("CONTINUE") ? "pass" : "error";
        for (Options rule : options.rows("rules")) {
            String replacement = rule.choice("replacement", "");
            String value = rule.flag("setToNull", false) ? "${null}" : draft.expression(replacement, Subject.FIELD);
            FieldChoice.group(rule.list("fields"), draft)
                    .forEach(choice -> choice.applyTo(draft.addStage("map"))
                            .put("value", value)
                            .put("onMissing", onMissing));
        }
    }

    static void parser(Options options, Draft draft) {
        Step step = draft.addStage("parse")
                .put("field", options.path("fieldPathToParse"))
                .put("into", options.path("parsedFieldPath"));
        String multiple = options.choice("multipleValuesBehavior", "");
        if (multiple.equals("ALL_AS_LIST")) {
            step.put("multiple", "list");
        } else if (!multiple.equals("SPLIT_INTO_MULTIPLE_RECORDS")) {
            draft.note(
                    "A field that holds several records, such as a JSON array, gives a record for each. Set 'multiple: list' to get one list.");
        }
        String ownFormat =
                draft.stage().className().replace("ParserDProcessor", "").toUpperCase(Locale.ROOT);
        ReadFormats.carry(options.choice("dataFormat", ownFormat), options, draft, step);
    }

    static void jsonGenerator(Options options, Draft draft) {
        draft.addStage("expression")
                .put(
                        "fields",
                        Map.of(
                                draft.path(options.choice("outputFieldPath", "/")),
                                "${json:encode("
                                        + Expressions.valueOf(draft.path(options.choice("fieldPathToSerialize", "/")))
                                        + ")}"));
    }

    static void schemaGenerator(Options options, Draft draft) {
        String format = Expressions.lower(options.choice("schemaType", "AVRO"));
        String attribute = options.text("attributeName");
        draft.addStage("schema-generator")
                .put("format", format)
                .put("attribute", (format + "Schema").equals(attribute) ? null : attribute)
                .put("name", options.expression("schemaName"))
                .put("namespace", options.expression(format + "Namespace"))
                .put("doc", options.text(format + "Doc"))
                .put("nullable", options.flag(format + "NullableFields", false));
        // A decimal's precision and scale come from its value or from a convert stage.
        options.skip("\\w+DefaultNullable|(precision|scale)Attribute|avroExpandTypes");
        draft.note("A nested map becomes a record in the schema, and not a map.");
    }

    static void geoIp(Options options, Draft draft) {
        List<String> databases = new ArrayList<>(options.list("geoIP2DBFile"));
        options.rows("dbConfigs").forEach(row -> {
            databases.add(row.choice("geoIP2DBFile", ""));
            row.skip("geoIP2DBType");
        });
        if (databases.size() != 1) {
            draft.undecided("A geoip stage reads one database. Write a stage for each.");
        }
        Map<String, Map<String, String>> wantedByAddress = new LinkedHashMap<>();
        for (Options row : options.rows("fieldTypeConverterConfigs")) {
            wantedByAddress
                    .computeIfAbsent(draft.path(row.choice("inputFieldName", "")), unused -> new LinkedHashMap<>())
                    .put(
                            draft.path(row.choice("outputFieldName", "")),
                            "${"
                                    + Expressions.valueOf(PLACE
                                            + requireNonNullElse(
                                                    row.choice("targetType", "COUNTRY_NAME", PLACE_MEMBERS), ""))
                                    + "}");
        }
        wantedByAddress.forEach((address, wanted) -> {
            draft.addStage("geoip")
                    .put("field", address)
                    .put("into", PLACE)
                    .put("database", databases.isEmpty() ? null : draft.constant(databases.get(0)));
            draft.addStage("expression").put("fields", wanted);
            draft.addStage("remove").put("fields", List.of(PLACE));
        });
        options.skip("missingAddressAction|geoIP2DBType");
        draft.note(
                "An address that the database lacks gives null fields, and is no error. A relative path of the database starts at the config's folder.");
    }
}
