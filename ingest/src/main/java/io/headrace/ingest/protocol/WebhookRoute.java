package io.headrace.ingest.protocol;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.expression.Expression;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.util.Optional;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Takes the requests of one {@link Webhook}. Safe for any thread. */
record WebhookRoute(Webhook hook) implements Protocol {
    static final String PARAMETER_PREFIX = "query.";

    @Override
    public String stream() {
        return hook.stream();
    }

    @Override
    public boolean needsNoToken() {
        return hook.signature() != null || !hook.applicationIds().isEmpty();
    }

    @Override
    public BodyReading reading() {
        return new BodyReading(true, hook.format());
    }

    @Override
    public void checkHead(HttpRequest head) {
        new ApplicationIds(hook.applicationIds(), hook.applicationIdInQuery()).check(head);
        if (!isPing(head)) {
            Protocol.requirePost(head);
            Optional.ofNullable(hook.signature()).ifPresent(signature -> signature.presentedIn(head));
        }
    }

    @Override
    public void checkBody(HttpRequest head, UnsafeBuffer body, int start, int end) {
        Signature signature = hook.signature();
        if (signature != null && !isPing(head)) {
            signature.check(head, hook.secret(), body, start, end);
        }
    }

    @Override
    public @Nullable Reply read(ProtocolCall call) {
        if (isPing(call.head)) {
            return Reply.of(stored -> Response.empty(200).with("X-SDC-PING", "ping"));
        }
        call.parameters().forEach((name, value) -> call.attributes.put(PARAMETER_PREFIX + name, value));
        call.addRecords();
        Expression expression = hook.idempotencyKey();
        FlowRecord first = expression == null ? null : call.first();
        if (expression != null && first != null) {
            try {
                String key = expression.compile().evaluate(first).string();
                if (!key.isEmpty()) {
                    call.storeOnce(hook.stream(), key);
                }
            } catch (RecordFault fault) {
                throw new HeadraceException(ErrorCode.EXPRESSION_FAILED, "idempotencyKey: " + fault.getMessage());
            }
        }
        return null;
    }

    private static boolean isPing(HttpRequest head) {
        return head.method().equals(HttpMethod.GET);
    }
}
