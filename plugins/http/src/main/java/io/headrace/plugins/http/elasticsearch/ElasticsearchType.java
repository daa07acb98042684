package io.headrace.plugins.http.elasticsearch;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.remote.Authorities;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The {@code elasticsearch} target, which also writes to OpenSearch. */
public final class ElasticsearchType extends Described<ElasticsearchType.Config>
        implements TargetType<ElasticsearchType.Config> {
    /** What the truncate of a table does to its index. */
    public enum OnTruncate {
        DELETE,
        IGNORE
    }

    /** The config of an {@code elasticsearch} target. */
    public record Config(
            @Setting(doc = "") ClusterAccess access,

            @Setting(
                    doc =
                            "The index, alias or data stream. Left out, it is the record's table or else its stream, in lower case.",
                    optional = true)
            @Nullable
            Expression index,

            @Setting(
                    doc = "The document's id. Left out, it is a row's key, or else the record's place in the journal.",
                    optional = true)
            @Nullable
            Expression documentId,

            @Setting(doc = "The value that chooses the document's shard, in place of its id.", optional = true)
            @Nullable
            Expression routing,

            @Setting(doc = "The ingest pipeline for documents that are indexed or created.", optional = true) @Nullable
            Expression pipeline,

            @Setting(
                    doc =
                            "Whether index is a data stream. Every record then creates a document, whatever its operation.",
                    fallback = "false")
            boolean dataStream,

            @Setting(doc = "What to do with a record that has no sdc.operation.type.", fallback = "index")
            BulkAction defaultOperation,

            @Setting(
                    doc =
                            "Whether a table's truncate deletes all documents of its index. Left out, it does if the index is named after the table, and otherwise it is an error record.",
                    optional = true)
            @Nullable
            OnTruncate onTruncate,

            @Setting(
                    doc = "The most actions in a bulk request. A request never waits to fill.",
                    fallback = "1000",
                    min = "1",
                    max = "10000")
            int batchSize,

            @Setting(
                    doc = "The most bytes in a bulk request. A larger record is sent alone.",
                    fallback = "5MiB",
                    min = "1KiB",
                    max = "100MiB")
            ByteSize batchBytes) {
        public Config {
            if (dataStream && (defaultOperation != BulkAction.INDEX && defaultOperation != BulkAction.CREATE)) {
                throw new IllegalArgumentException("a data stream only takes new documents. Remove defaultOperation.");
            }
            if (index != null && !index.needsRecord()) {
                try {
                    DocumentAddress.requireIndex(index.compile()
                            .forLayout(ZoneOffset.UTC)
                            .evaluate(new FlowRecord(Route.NONE))
                            .string());
                } catch (RecordFault fault) {
                    throw new IllegalArgumentException(fault.getMessage(), fault);
                }
            }
        }
    }

    public ElasticsearchType() {
        super(
                "elasticsearch",
                Config.class,
                "Writes records as documents to Elasticsearch or OpenSearch, with ids that make a retry harmless.");
    }

    @Override
    public void verify(Config config) {
        Authorities.read(config.access().ca());
    }

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(Config config) {
        Addresses addresses = new Addresses(config, new TableRows(), "", warning -> {});
        return addresses::describe;
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return new ElasticsearchTarget(config, context);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        // A cluster checks the login before it finds that the request has no actions.
        Nodes.Reply reply = new Nodes(config.access()).post("/_bulk", "application/x-ndjson", new byte[] {'\n'});
        if (reply.status() != 400 && reply.status() != 200) {
            throw new IOException(reply.describe() + " Check url, and user and password or apiKey.");
        }
        return Optional.of("logged in. Writing was not tried");
    }
}
