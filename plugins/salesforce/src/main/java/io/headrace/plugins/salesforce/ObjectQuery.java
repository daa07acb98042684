package io.headrace.plugins.salesforce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.value.FieldType;
import io.headrace.kit.json.JsonSpan;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** A source's config, checked against the org's description of the object, as SOQL for the rows after a {@link RowKey}. */
final class ObjectQuery {
    private final QuerySourceType.Config config;
    private final RestApi api;
    private final String object;
    private final Column offset;
    private final List<Column> columns;

    ObjectQuery(QuerySourceType.Config config, RestApi api) throws IOException {
        this.config = config;
        this.api = api;
        Catalog catalog = new Catalog(api);
        this.object = catalog.nameOf(config.object());
        this.offset = catalog.column(object, config.offsetField());
        if (!offset.isScalar() || offset.fieldType() == FieldType.BOOLEAN || offset.fieldType() == FieldType.TIME) {
            throw api.refusal(
                    "%s is of the type %s, which cannot be an offset. Set offsetField to a date, a number, a text or Id."
                            .formatted(offset.name(), offset.type()));
        }
        Set<Column> chosen = new LinkedHashSet<>();
        for (String field : config.fields()) {
            Column column = catalog.column(object, field);
            if (config.bulk() && !column.isScalar()) {
                throw api.refusal(
                        "a bulk job cannot read %s, which is of the type %s. Take it out of fields, and name any parts that it has, such as BillingCity."
                                .formatted(column.name(), column.type()));
            }
            chosen.add(column);
        }
        this.columns = chosen.isEmpty()
                ? catalog.columns(object).stream().filter(Column::isScalar).toList()
                : List.copyOf(chosen);
    }

    String object() {
        return object;
    }

    /** The fields of a record. */
    List<Column> columns() {
        return columns;
    }

    /** The fields that are asked for, which include those of the key. */
    List<String> selected() {
        return Stream.concat(columns.stream().map(Column::name), Stream.of(offset.name(), "Id"))
                .distinct()
                .toList();
    }

    /** Salesforce's name for the kind of query, in both the REST API and the Bulk API. */
    String operation() {
        return config.includeDeleted() ? "queryAll" : "query";
    }

    /** Changes with anything that makes a job's results unfit for this query. */
    String identity() {
        return OrgSource.fingerprint(operation() + " " + selected() + " " + config.where());
    }

    RowKey start() {
        return new RowKey(requireNonNullElse(config.initialOffset(), ""), "");
    }

    RowKey keyOf(Function<String, JsonSpan> row) throws IOException {
        RowKey key = new RowKey(row.apply(offset.name()).text(), row.apply("Id").text());
        if (key.offset().isEmpty() || key.id().isEmpty()) {
            throw api.refusal("it gives a row of %s without Id or %s. Choose another offsetField."
                    .formatted(object, offset.name()));
        }
        return key;
    }

    /**
     * The time from which rows are left for later, if the offset is a time. Salesforce stamps a row in whole seconds, and
     * before its transaction commits, so a newer row could still get neighbours that sort before it.
     */
    Instant bound() {
        return api.now().minus(config.lag()).truncatedTo(ChronoUnit.SECONDS);
    }

    /** Whether the row has changed since Salesforce selected it. Its key is then out of order, and a later query finds it. */
    boolean isPast(RowKey key, Instant bound) {
        return offset.fieldType() == FieldType.DATETIME
                && !Column.moment(key.offset()).isBefore(bound);
    }

    /** The query for the rows after a key. */
    String ordered(RowKey after, Instant bound) throws IOException {
        return "SELECT %s FROM %s WHERE %s ORDER BY %s"
                .formatted(
                        String.join(", ", selected()),
                        object,
                        condition(after, bound),
                        isById() ? "Id" : offset.name() + ", Id");
    }

    boolean hasRows(RowKey after, Instant bound) throws IOException {
        JsonSpan page = run("SELECT Id FROM %s WHERE %s LIMIT 1".formatted(object, condition(after, bound)));
        return !page.get("totalSize").text().equals("0");
    }

    /** The first page of the result, through the REST API. */
    JsonSpan run(String soql) throws IOException {
        return api.getJson(
                "/" + operation() + "?q=" + URLEncoder.encode(soql, UTF_8),
                "Check where, fields and offsetField. If the query is too long or too slow, name fewer fields, use an indexed offsetField, or set bulk: true.");
    }

    private boolean isById() {
        return offset.name().equals("Id");
    }

    private String condition(RowKey after, Instant bound) throws IOException {
        List<String> terms = new ArrayList<>();
        if (config.where() != null && !config.where().isBlank()) {
            terms.add("(" + config.where() + ")");
        }
        String field = offset.name();
        if (after.offset().isEmpty()) {
            terms.add(field + " != null");
        } else if (after.id().isEmpty() || isById()) {
            terms.add(field + " > " + literal(after));
        } else {
            // The first term stands alone so that Salesforce can use the field's index.
            terms.add(field + " >= " + literal(after));
            terms.add("(%s > %s OR Id > %s)".formatted(field, literal(after), Soql.quote(after.id())));
        }
        if (offset.fieldType() == FieldType.DATETIME) {
            terms.add(field + " < " + bound);
        }
        return String.join(" AND ", terms);
    }

    private String literal(RowKey key) throws IOException {
        try {
            return Soql.literal(offset.fieldType(), key.offset());
        } catch (IllegalArgumentException e) {
            throw api.refusal("the offset %s does not fit %s, which is of the type %s. %s"
                    .formatted(
                            Names.quote(key.offset()),
                            offset.name(),
                            offset.type(),
                            key.id().isEmpty()
                                    ? "Write initialOffset like 2026-01-31T00:00:00Z, 2026-01-31 or 1000."
                                    : "Restore the field's type, or choose another offsetField."));
        }
    }
}
