package io.headrace.plugins.http.elasticsearch;

import io.headrace.engine.flow.Target.Refusal;
import io.headrace.engine.flow.TargetContext;
import io.headrace.kit.Backoff;
import io.headrace.kit.json.JsonSpan;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Sends items in bulk requests until each is either applied or refused for good. The writes to one id take effect in the
 * order given. For one thread.
 */
final class BulkSender {
    /** Asks only for the parts of the answer that are read. */
    private static final String PATH = "/_bulk?filter_path=error,items.*.status,items.*.error";

    /** After this many retries in a row that settle nothing the flow starts afresh, which lets {@code run --once} give up. */
    private static final int RETRIES_IN_PLACE = 3;

    private static final Backoff BACKOFF = Backoff.ofMillis(100, 10_000);

    /** The items that must be sent again, and why. */
    private record Unsettled(List<BulkItem> items, String why) {}

    private final Nodes nodes;
    private final TargetContext context;
    private final int maxItems;
    private long maxBytes;

    BulkSender(ElasticsearchType.Config config, Nodes nodes, TargetContext context) {
        this.nodes = nodes;
        this.context = context;
        this.maxItems = config.batchSize();
        this.maxBytes = config.batchBytes().bytes();
    }

    /** Adds the items that the server refuses to {@code refusals}. */
    void send(List<BulkItem> items, List<Refusal> refusals) throws IOException {
        for (int start = 0; start < items.size(); ) {
            int end = endOfRequest(items, start);
            settle(items.subList(start, end), refusals);
            start = end;
        }
    }

    /**
     * A request also ends before a second write to a document that it creates. If only the create failed, that write
     * could make the document, and the create could then not be repeated.
     */
    private int endOfRequest(List<BulkItem> items, int start) {
        Set<String> created = new HashSet<>();
        long bytes = 0;
        int end = start;
        for (; end < items.size() && end - start < maxItems; end++) {
            BulkItem item = items.get(end);
            bytes += item.lines.length;
            if (end > start && (bytes > maxBytes || created.contains(item.id))) {
                break;
            }
            if (item.action == BulkAction.CREATE) {
                created.add(item.id);
            }
        }
        return end;
    }

    private void settle(List<BulkItem> request, List<Refusal> refusals) throws IOException {
        List<BulkItem> items = request;
        for (int retries = 0; ; retries++) {
            byte[] body = join(items);
            Nodes.Reply reply = nodes.post(PATH, "application/x-ndjson", body);
            if (reply.isRepeat() || reply.status() >= 500) {
                items.forEach(item -> item.mayHaveLanded = true);
            }
            if (reply.error().blamesSomeDocument()) {
                if (items.size() == 1) {
                    refusals.add(refusal(items.get(0), reply.error()));
                    return;
                }
                if (reply.status() == 413) {
                    maxBytes = Math.min(maxBytes, body.length / 2);
                }
                sendInHalves(items, refusals);
                return;
            }
            Unsettled left =
                    reply.status() == 200 ? sort(items, reply, refusals) : new Unsettled(items, reply.describe());
            if (left.items().isEmpty()) {
                return;
            }
            retries = left.items().size() < items.size() ? 0 : retries;
            items = left.items();
            context.waitToRetry(BACKOFF.pause(retries, reply.retryAfter()), left.why());
            if (reply.status() == 429 && items.size() > 1) {
                sendInHalves(items, refusals); // The request may be more than the node will ever hold in memory.
                return;
            }
            if (retries == RETRIES_IN_PLACE) {
                throw new IOException(left.why());
            }
        }
    }

    private void sendInHalves(List<BulkItem> items, List<Refusal> refusals) throws IOException {
        send(items.subList(0, items.size() / 2), refusals);
        send(items.subList(items.size() / 2, items.size()), refusals);
    }

    /**
     * Reads each item's result. Once a write must be repeated, so must every later write to its id, whatever became of
     * that one, or the older would end up on top.
     */
    private static Unsettled sort(List<BulkItem> items, Nodes.Reply reply, List<Refusal> refusals) throws IOException {
        List<JsonSpan> results = new ArrayList<>(items.size());
        reply.json().get("items").forEachElement(results::add);
        if (results.size() != items.size()) {
            throw new IOException(reply.summary()
                    + " That was no answer to a bulk request. Set url to a node of the cluster, without an index.");
        }
        List<BulkItem> again = new ArrayList<>();
        Set<String> heldIds = new HashSet<>();
        String why = "";
        for (int i = 0; i < items.size(); i++) {
            BulkItem item = items.get(i);
            JsonSpan result = results.get(i).get(item.action.word);
            JsonSpan status = result.get("status");
            ServerError outcome =
                    new ServerError(status.isNumber() ? (int) status.value().whole() : 0, result.get("error"));
            boolean isHeld = heldIds.contains(item.id);
            if (!isHeld && isApplied(item, outcome)) {
                continue;
            }
            if (!isHeld && (outcome.blamesDocument() || isTaken(item, outcome))) {
                refusals.add(refusal(item, outcome));
                continue;
            }
            if (again.isEmpty()) {
                why = "An action in the index '" + item.index + "' failed with " + outcome.status() + "."
                        + outcome.describe();
            }
            item.mayHaveLanded |= outcome.status() / 100 != 4;
            heldIds.add(item.id);
            again.add(item);
        }
        return new Unsettled(again, why);
    }

    private static boolean isApplied(BulkItem item, ServerError outcome) {
        return outcome.status() / 100 == 2
                || (item.action == BulkAction.DELETE && outcome.status() == 404)
                || (item.mayHaveLanded && isTaken(item, outcome));
    }

    /** Any other action's conflict is a race with another writer, which a retry can win. */
    private static boolean isTaken(BulkItem item, ServerError outcome) {
        return item.action == BulkAction.CREATE && outcome.status() == 409;
    }

    private static Refusal refusal(BulkItem item, ServerError error) {
        return new Refusal(item.position, item.part, error.fault());
    }

    private static byte[] join(List<BulkItem> items) {
        ByteBuffer body = ByteBuffer.allocate(
                items.stream().mapToInt(item -> item.lines.length).sum());
        items.forEach(item -> body.put(item.lines));
        return body.array();
    }
}
