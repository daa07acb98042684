package io.headrace.plugins.couchbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.couchbase.client.core.error.subdoc.DocumentNotJsonException;
import com.couchbase.client.core.error.subdoc.DocumentTooDeepException;
import com.couchbase.client.core.error.subdoc.PathMismatchException;
import com.couchbase.client.core.error.subdoc.PathNotFoundException;
import com.couchbase.client.java.Collection;
import com.couchbase.client.java.kv.GetResult;
import com.couchbase.client.java.kv.LookupInResult;
import com.couchbase.client.java.kv.LookupInSpec;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.config.Settings;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.json.TypedJson;
import io.headrace.kit.lookup.CouchbaseOptions;
import io.headrace.kit.lookup.LookupTable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A collection's documents as rows. Nothing is cached, so {@code couchbase.cas} is always current. For one thread. */
final class DocumentTable implements LookupTable {
    /** Couchbase's limit. A collection's id counts towards it, with up to four bytes. */
    private static final int MAX_KEY_BYTES = 250;

    private static final int MAX_KEY_BYTES_IN_NAMED_COLLECTION = MAX_KEY_BYTES - 4;

    private final CouchbaseOptions options;
    private final Evaluator key;
    private final List<String> names;
    private final List<LookupInSpec> paths;
    private final JsonScanner scanner =
            new JsonScanner(Settings.defaults(Limits.class).nesting());
    private final TypedJson row = new TypedJson(new TextBuffer(), "");
    private @Nullable SharedCluster cluster;

    DocumentTable(CouchbaseOptions options, Expression key) {
        this.options = options;
        this.key = key.compile();
        this.names = List.copyOf(options.paths().keySet());
        this.paths = options.paths().values().stream()
                .<LookupInSpec>map(LookupInSpec::get)
                .toList();
    }

    @Override
    public @Nullable TypedJson find(FlowRecord record) {
        Value value = key.evaluate(record);
        String id = value.isNull() ? "" : textOf(value);
        if (id.isEmpty()) {
            return null;
        }
        int maxBytes = options.collection().equals("_default") ? MAX_KEY_BYTES : MAX_KEY_BYTES_IN_NAMED_COLLECTION;
        if (id.getBytes(UTF_8).length > maxBytes) {
            throw new RecordFault(
                    "LOOKUP_KEY_INVALID",
                    "The key " + Names.quote(id) + " is over Couchbase's limit of " + maxBytes
                            + " bytes. Check the stage's key.");
        }
        try {
            if (cluster == null) {
                cluster = SharedCluster.acquire(options);
            }
            Optional<Long> cas = cluster.read(collection -> fillRow(collection, id));
            cas.ifPresent(found -> record.attributes().put("couchbase.cas", found.toString()));
            return cas.isPresent() ? row : null;
        } catch (IOException e) {
            throw Outage.of(e);
        }
    }

    @Override
    public void close() {
        if (cluster != null) {
            cluster.close();
            cluster = null;
        }
    }

    /** As in the other lookups, 7.0 finds the same row as 7. */
    private static String textOf(Value value) {
        return value.kind() == Value.Kind.FRACTION || value.isDecimal()
                ? value.decimal().stripTrailingZeros().toPlainString()
                : value.string();
    }

    /** Returns the document's CAS value. */
    private long fillRow(Collection collection, String id) {
        TextBuffer json = row.json().clear();
        try {
            if (paths.isEmpty()) {
                GetResult document = collection.get(id);
                JsonSpan.parse(document.contentAsBytes(), scanner).write(json);
                return document.cas();
            }
            LookupInResult parts = collection.lookupIn(id, paths);
            json.append('{');
            for (int i = 0; i < names.size(); i++) {
                JsonText.quote(names.get(i), Trees.separate(json, 1)).append(':');
                part(parts, i).write(json);
            }
            json.append('}');
            return parts.cas();
        } catch (HeadraceException | DocumentNotJsonException | DocumentTooDeepException e) {
            throw new RecordFault(
                    "LOOKUP_NOT_JSON",
                    "The document " + Names.quote(id)
                            + " is not JSON, or is nested too deeply. Repair it, and redrive the record.");
        }
    }

    private JsonSpan part(LookupInResult parts, int index) {
        try {
            return JsonSpan.parse(parts.contentAsBytes(index), scanner);
        } catch (PathNotFoundException | PathMismatchException absent) {
            return JsonSpan.of("null");
        }
    }
}
