package io.headrace.ingest.protocol;

import io.headrace.core.sequencer.Submission;
import io.headrace.core.targets.Replies;
import io.headrace.core.targets.Replies.ReplyPart;
import io.headrace.engine.Names;
import io.headrace.engine.format.Item;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.config.Durations;
import io.netty.handler.codec.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Stores any request as records, and answers with what a flow makes of them. Safe for any thread. */
public record RestRoute(String stream, Duration deadline, boolean wraps, int errorStatus, ApplicationIds applicationIds)
        implements Protocol {
    @Override
    public boolean needsNoToken() {
        return applicationIds.areRequired();
    }

    @Override
    public void checkHead(HttpRequest head) {
        applicationIds.check(head);
    }

    @Override
    public BodyReading reading() {
        return new BodyReading(true, null);
    }

    @Override
    public Reply read(ProtocolCall call) {
        Replies.Wait wait = call.source.replies().expect(stream, deadline);
        try {
            call.parameters()
                    .forEach((name, value) -> call.attributes.put(WebhookRoute.PARAMETER_PREFIX + name, value));
            call.attributes.put(Replies.ID, wait.id);
            call.addRecords();
            if (call.count() == 0) {
                Item item = new Item();
                item.value.append("{}");
                item.attribute("emptyPayloadRecord", "true");
                call.add(stream, item);
            }
        } catch (Throwable e) {
            wait.answer.cancel(false);
            throw e;
        }
        return stored -> {
            wait.storedThrough(stored.firstSeq() + stored.count() - 1);
            return wait.answer.handle((parts, late) -> parts == null ? late(stored) : answer(parts));
        };
    }

    private Response answer(List<ReplyPart> parts) {
        Set<Integer> statuses = parts.stream()
                .map(part -> part.isError() ? errorStatus : part.status())
                .collect(Collectors.toSet());
        int status = statuses.size() > 1 ? 207 : statuses.stream().findFirst().orElse(wraps ? 200 : 204);
        String body = wraps
                ? "{\"httpStatusCode\":" + status + ",\"data\":"
                        + list(parts.stream().filter(part -> !part.isError())) + ",\"error\":"
                        + list(parts.stream().filter(ReplyPart::isError)) + "}"
                : parts.size() == 1 ? parts.get(0).json() : list(parts.stream());
        Response response = Response.of(status, "application/json", new TextBuffer().append(body + "\n"));
        for (ReplyPart part : parts) {
            for (Map.Entry<String, String> header : part.headers().entrySet()) {
                response = response.with(header.getKey(), header.getValue());
            }
        }
        return response.with("X-Content-Type-Options", "nosniff");
    }

    private Response late(Submission stored) {
        return Response.json(
                        504,
                        "type",
                        "about:blank",
                        "title",
                        "Gateway Timeout",
                        "status",
                        504,
                        "code",
                        "DEADLINE_PASSED",
                        "first",
                        stored.firstSeq(),
                        "detail",
                        "The request is stored, but no flow answered it within the deadline ("
                                + Durations.format(deadline) + "). Check that a flow with a response target reads "
                                + Names.quote(stream) + " and is running.")
                .with(Response.CONTENT_TYPE, "application/problem+json");
    }

    private static String list(Stream<ReplyPart> parts) {
        return parts.map(ReplyPart::json).collect(Collectors.joining(",", "[", "]"));
    }
}
