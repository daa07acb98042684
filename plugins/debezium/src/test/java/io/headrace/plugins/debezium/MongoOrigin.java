package io.headrace.plugins.debezium;

import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import io.headrace.rig.Daemon;
import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.bson.Document;

/** A collection {@code t} in a database of its own, on a replica set of one real server that checks logins. */
public final class MongoOrigin extends Origin {
    private record Server(int port, MongoClient client) {}

    private static final Supplier<Server> SERVER = Daemon.once(MongoOrigin::startServer);

    public final MongoClient client = SERVER.get().client;
    public final MongoCollection<Document> collection = client.getDatabase(name).getCollection("t");

    public MongoOrigin() throws IOException {
        relay = new Relay(SERVER.get().port);
        client.getDatabase(name)
                .runCommand(Document.parse("{create: 't', changeStreamPreAndPostImages: {enabled: true}}"));
    }

    /** The keys of a source that keeps each document's {@code _id}. */
    public String wholeKeys() {
        return "type: debezium, connector: mongodb, host: 127.0.0.1, port: %d, user: root, password: r00t-pw, quietFor: 1s, tables: [%s.t]"
                .formatted(relay.port(), name);
    }

    @Override
    public String keys() {
        return wholeKeys() + ", properties: {field.exclude.list: " + name + ".t._id}";
    }

    @Override
    public boolean isExact() {
        return true;
    }

    @Override
    public boolean takesAnyText() {
        return false;
    }

    @Override
    public void send(List<String> bodies) {
        collection.insertMany(bodies.stream().map(Document::parse).toList());
    }

    @Override
    public Map<String, String> attributes() {
        return Map.of("jdbc.tables", "t", "jdbc.schema", name, "sdc.operation.type", "1");
    }

    @Override
    public Map<String, String> mistakes() {
        int nowhere = Relay.freePort();
        return Map.of(
                keys().replace("r00t-pw", WRONG_SECRET), "Check user and password",
                keys().replace("user: root", "user: idle"), "Give the user the role read",
                keys().replace("port: " + relay.port(), "port: " + nowhere), "127.0.0.1:" + nowhere);
    }

    private static Server startServer() throws IOException {
        Daemon daemon = new Daemon();
        Files.createDirectory(daemon.folder.resolve("data"));
        daemon.write("key", "OnlyForThisTest");
        daemon.run("chmod", "600", "key");
        daemon.start(
                ("mongod --dbpath data --bind_ip 127.0.0.1 --nounixsocket --replSet rs --keyFile key --oplogSize 200"
                                + " --wiredTigerCacheSizeGB 0.25 --port " + daemon.port)
                        .split(" ", -1));
        String address = "127.0.0.1:" + daemon.port;
        String options = address + "/?directConnection=true";
        try (MongoClient first = MongoClients.create("mongodb://" + options)) {
            admin(first, "{replSetInitiate: {_id: 'rs', members: [{_id: 0, host: '" + address + "'}]}}");
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> admin(first, "{hello: 1}").getBoolean("isWritablePrimary"));
            admin(first, "{createUser: 'root', pwd: 'r00t-pw', roles: ['root']}");
        }
        MongoClient client = MongoClients.create("mongodb://root:r00t-pw@" + options);
        admin(client, "{createUser: 'idle', pwd: 'r00t-pw', roles: []}");
        return new Server(daemon.port, client);
    }

    private static Document admin(MongoClient client, String command) {
        return client.getDatabase("admin").runCommand(Document.parse(command));
    }
}
