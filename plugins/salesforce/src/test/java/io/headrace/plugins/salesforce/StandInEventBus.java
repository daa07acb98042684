package io.headrace.plugins.salesforce;

import com.google.protobuf.ByteString;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.headrace.engine.io.Documents;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;

/**
 * A STAND-IN for Salesforce's Pub/Sub API, with the topic {@code /data/ChangeEvents}. It is not Salesforce. Its methods,
 * field numbers, headers and flow control follow forcedotcom/pub-sub-api.
 */
final class StandInEventBus implements AutoCloseable {
    private static final Schema SCHEMA = new Schema.Parser().parse("""
            {"type":"record","name":"AccountChangeEvent","namespace":"com.sforce.eventbus","fields":[
             {"name":"ChangeEventHeader","type":{"type":"record","name":"ChangeEventHeader","fields":[
              {"name":"entityName","type":"string"}, {"name":"recordIds","type":{"type":"array","items":"string"}},
              {"name":"changeType","type":{"type":"enum","name":"ChangeType","symbols":["CREATE","UPDATE","DELETE","UNDELETE","GAP_UPDATE","GAP_OVERFLOW"]}},
              {"name":"transactionKey","type":"string"}, {"name":"commitTimestamp","type":"long"}, {"name":"commitNumber","type":"long"},
              {"name":"commitUser","type":"string"}, {"name":"nulledFields","type":{"type":"array","items":"string"}},
              {"name":"diffFields","type":{"type":"array","items":"string"}}, {"name":"changedFields","type":{"type":"array","items":"string"}}]}},
             {"name":"n","type":["null","int"]}, {"name":"Name","type":["null","string"]},
             {"name":"BillingAddress","type":["null",{"type":"record","name":"Address","fields":[
              {"name":"Street","type":["null","string"]}, {"name":"City","type":["null","string"]}]}]},
             {"name":"ShippingAddress","type":["null","Address"]}, {"name":"Revenue","type":["null","double"]},
             {"name":"Due","type":["null","long"]}, {"name":"Opens","type":["null","long"]}, {"name":"SystemModstamp","type":["null","long"]}]}""");

    final AtomicInteger subscriptions = new AtomicInteger();
    volatile boolean maySubscribe = true;

    private final StandInOrg org;
    private final Server server;

    /** The event at index i has the replay id i + 1. A null is an event of another topic. */
    private final List<byte[]> log = new ArrayList<>();

    private final List<Subscriber> subscribers = new CopyOnWriteArrayList<>();
    private int expired;

    StandInEventBus(StandInOrg org) throws IOException {
        this.org = org;
        server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(ServerServiceDefinition.builder("eventbus.v1.PubSub")
                        .addMethod(
                                PubSubApi.method("GetTopic", MethodDescriptor.MethodType.UNARY),
                                (call, headers) -> unary(call, headers, this::topic))
                        .addMethod(
                                PubSubApi.method("GetSchema", MethodDescriptor.MethodType.UNARY),
                                (call, headers) -> unary(call, headers, StandInEventBus::schema))
                        .addMethod(
                                PubSubApi.method("Subscribe", MethodDescriptor.MethodType.BIDI_STREAMING),
                                (call, headers) -> isAdmitted(call, headers)
                                        ? new Subscriber(call)
                                        : new ServerCall.Listener<>() {})
                        .build())
                .build()
                .start();
    }

    int port() {
        return server.getPort();
    }

    /** Publishes an event. The names are those of its fields, of its header's, or paths such as {@code BillingAddress.City}. */
    void publish(String type, List<String> ids, Object... namesAndValues) throws IOException {
        GenericRecord event = new GenericData.Record(SCHEMA);
        GenericRecord header =
                new GenericData.Record(SCHEMA.getField("ChangeEventHeader").schema());
        event.put("ChangeEventHeader", header);
        Map<String, Object> values = Documents.object(
                "entityName",
                "Account",
                "recordIds",
                ids,
                "changeType",
                new GenericData.EnumSymbol(
                        header.getSchema().getField("changeType").schema(), type),
                "transactionKey",
                "0000-00ab",
                "commitTimestamp",
                System.currentTimeMillis(),
                "commitNumber",
                9007199254740993L,
                "commitUser",
                "005",
                "nulledFields",
                List.of(),
                "diffFields",
                List.of(),
                "changedFields",
                List.of());
        values.putAll(Documents.object(namesAndValues));
        values.forEach((name, value) -> {
            String[] steps = name.split("\\.", -1);
            if (steps.length > 1) {
                GenericRecord address = new GenericData.Record(
                        SCHEMA.getField(steps[0]).schema().getTypes().get(1));
                address.put(steps[1], value);
                event.put(steps[0], address);
            } else {
                (header.hasField(name) ? header : event).put(name, value);
            }
        });
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new GenericDatumWriter<>(SCHEMA).write(event, EncoderFactory.get().directBinaryEncoder(bytes, null));
        publish(bytes.toByteArray());
    }

    /** Publishes an update of the field n. */
    void publishNumber(int n) throws IOException {
        publish("UPDATE", List.of(StandInOrg.idOf(n)), "n", n, "changedFields", List.of("0x02"));
    }

    synchronized void publish(byte[] payload) {
        log.add(payload);
        subscribers.forEach(Subscriber::deliver);
    }

    /** Moves the latest replay id on, which subscribers learn of in a keepalive. */
    void passOtherTopicsEvent() {
        publish(null);
    }

    /** Forgets all events but the latest few. */
    synchronized void retain(int events) {
        expired = log.size() - events;
    }

    /** Ends every subscription as Salesforce does when its session has expired. */
    synchronized void expireSessions() {
        org.expireTokens();
        subscribers.forEach(subscriber -> fail(subscriber.call, Status.UNAUTHENTICATED, "service.auth.error"));
        subscribers.clear();
    }

    @Override
    public void close() {
        server.shutdownNow();
    }

    private Message topic(Message request) {
        return request.text(1).equals("/data/ChangeEvents")
                ? request.with(4, maySubscribe ? 1 : 0).with(5, "v1")
                : null;
    }

    private static Message schema(Message request) {
        return request.text(1).equals("v1")
                ? Message.EMPTY.with(1, SCHEMA.toString()).with(2, "v1")
                : null;
    }

    private ServerCall.Listener<Message> unary(
            ServerCall<Message, Message> call, Metadata headers, UnaryOperator<Message> method) {
        boolean isAdmitted = isAdmitted(call, headers);
        return new ServerCall.Listener<>() {
            @Override
            public void onMessage(Message request) {
                Message answer = method.apply(request);
                if (isAdmitted && answer == null) {
                    fail(call, Status.NOT_FOUND, "topic.not.found");
                } else if (isAdmitted) {
                    call.sendMessage(answer);
                    call.close(Status.OK, new Metadata());
                }
            }
        };
    }

    private boolean isAdmitted(ServerCall<Message, Message> call, Metadata headers) {
        if (!org.accepts(headers.get(key("accesstoken")))
                || !StandInOrg.ID.equals(headers.get(key("tenantid")))
                || !("http://" + org.address()).equals(headers.get(key("instanceurl")))) {
            fail(call, Status.UNAUTHENTICATED, "service.auth.error");
            return false;
        }
        call.sendHeaders(new Metadata());
        call.request(Integer.MAX_VALUE);
        return true;
    }

    private static void fail(ServerCall<Message, Message> call, Status status, String code) {
        Metadata trailers = new Metadata();
        trailers.put(key("error-code"), "sfdc.platform.eventbus.grpc." + code);
        call.close(status.withDescription("Refused by the stand-in"), trailers);
    }

    private static Metadata.Key<String> key(String name) {
        return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }

    private static ByteString replayId(long number) {
        return ByteString.copyFrom(ByteBuffer.allocate(8).putLong(number).array());
    }

    private final class Subscriber extends ServerCall.Listener<Message> {
        private final ServerCall<Message, Message> call;
        private int next = -1;
        private long owed;

        Subscriber(ServerCall<Message, Message> call) {
            this.call = call;
        }

        @Override
        public void onMessage(Message request) {
            synchronized (StandInEventBus.this) {
                if (next < 0) {
                    boolean isCustom = request.whole(2) == 2;
                    next = isCustom
                            ? (int) request.bytes(3).asReadOnlyByteBuffer().getLong()
                            : request.whole(2) == 1 ? expired : log.size();
                    if (isCustom && next <= expired) {
                        fail(call, Status.INVALID_ARGUMENT, "subscription.fetch.replayid.corrupted");
                        return;
                    }
                    subscribers.add(this);
                    subscriptions.incrementAndGet();
                }
                owed = Math.min(100, owed + request.whole(4));
                subscribers.forEach(Subscriber::deliver);
            }
        }

        @Override
        public void onCancel() {
            subscribers.remove(this);
        }

        void deliver() {
            Message response = Message.EMPTY;
            int first = next;
            for (; owed > 0 && next < log.size(); next++) {
                if (log.get(next) != null) {
                    Message event = Message.EMPTY.with(2, "v1").with(3, ByteString.copyFrom(log.get(next)));
                    response = response.with(
                            1,
                            Message.EMPTY
                                    .with(1, event.fields().toByteString())
                                    .with(2, replayId(next + 1L))
                                    .fields()
                                    .toByteString());
                    owed--;
                }
            }
            if (next > first) {
                call.sendMessage(response.with(2, replayId(next)).with(4, (int) owed));
            }
        }
    }
}
