package io.headrace.plugins.salesforce;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code salesforce-query} source. */
public final class QuerySourceType extends Described<QuerySourceType.Config>
        implements PollingType<QuerySourceType.Config> {
    /** The config of a {@code salesforce-query} source. */
    public record Config(
            @Setting(doc = "") Org org,

            @Setting(doc = "The API name of the object to read, such as Account.")
            String object,

            @Setting(
                    doc =
                            "The record's fields, such as Name or Owner.Email. Left out, they are all but the compound and binary ones.")
            List<String> fields,

            @Setting(doc = "A SOQL condition that the rows must meet.", optional = true) @Nullable
            String where,

            @Setting(
                    doc = "The field by which rows are read in order. Rows may share a value.",
                    fallback = "SystemModstamp")
            String offsetField,

            @Setting(
                    doc =
                            "At the first start, only rows with a greater value in offsetField are read. Left out, all are.",
                    optional = true)
            @Nullable
            String initialOffset,

            @Setting(
                    doc =
                            "Where offsetField is a date and time: how old a row must be. Set it to more than the org's longest transaction takes.",
                    fallback = "5m")
            Duration lag,

            @Setting(doc = "Whether deleted and archived rows are read too.", fallback = "false")
            boolean includeDeleted,

            @Setting(doc = "Whether to read with jobs of Bulk API 2.0.", fallback = "false")
            boolean bulk,

            @Setting(
                    doc =
                            "The most rows in one answer, which is held in memory. Without bulk, Salesforce gives at most 2000.",
                    fallback = "2000",
                    min = "1",
                    max = "100000")
            int pageSize,

            @Setting(doc = "How long to wait once every row has been read.", fallback = "1m", min = "10ms")
            Duration interval,

            @Setting(
                    doc =
                            "The source waits while all clients together have used this share of the org's daily API requests.",
                    fallback = "90",
                    min = "1",
                    max = "100")
            int maxApiPercent,

            @Setting(doc = OrgSource.FIELD_ATTRIBUTES_DOC, fallback = "true")
            boolean fieldAttributes,

            @Setting(doc = OrgSource.STREAM_DOC, optional = true) @Nullable
            String stream) {
        public Config {
            requireName("object", object, "\\w+", "Account or Invoice__c");
            requireName("offsetField", offsetField, "\\w+", "SystemModstamp or Id");
            fields.forEach(field -> requireName("fields", field, "\\w+(\\.\\w+)*", "Name or Owner.Email"));
            Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
        }

        private static void requireName(String key, String name, String form, String examples) {
            if (!name.matches(form)) {
                throw new IllegalArgumentException(
                        key + ": " + Names.quote(name) + " is not an API name. Write it like " + examples + ".");
            }
        }
    }

    public QuerySourceType() {
        super(
                "salesforce-query",
                Config.class,
                "Reads a Salesforce object's rows in the order of an offset field, with queries or bulk jobs. Exactly once.");
    }

    @Override
    public void verify(Config config) {
        config.org().verifyFiles();
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        RestApi api = new RestApi(config.org(), config.maxApiPercent());
        ObjectQuery query = new ObjectQuery(config, api);
        query.run(query.ordered(query.start(), query.bound()) + " LIMIT 0");
        if (config.bulk()) {
            api.getJson(BulkJob.JOBS, BulkJob.FIX);
        }
        return Optional.of("logged in to the org %s, and can query %s%s"
                .formatted(api.session().orgId(), query.object(), api.usage()));
    }

    @Override
    public Source create(Config config, Inlet inlet) throws IOException {
        RestApi api = new RestApi(config.org(), config.maxApiPercent());
        return config.bulk() ? new BulkSource(config, api, inlet) : new PagedSource(config, api, inlet);
    }
}
