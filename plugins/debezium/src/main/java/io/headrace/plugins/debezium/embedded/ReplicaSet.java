package io.headrace.plugins.debezium.embedded;

import com.mongodb.client.MongoClient;
import io.debezium.config.Configuration;
import io.debezium.connector.mongodb.connection.MongoDbConnectionContext;
import io.headrace.kit.remote.Remote;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.bson.Document;

/** Asks a MongoDB server for its replica set's name, without which Debezium refuses an address. */
final class ReplicaSet {
    private ReplicaSet() {}

    /** Adds the name to the connection string. A sharded cluster's router has none, and needs none. */
    static void addName(Map<String, String> properties) throws Remote.Trouble {
        Document hello;
        try (MongoClient client = new MongoDbConnectionContext(Configuration.from(properties)).getMongoClient()) {
            hello = client.getDatabase("admin").runCommand(new Document("hello", 1));
        }
        String name = hello.getString("setName");
        if (name != null) {
            properties.merge(
                    ConnectorProperties.MONGO_ADDRESS,
                    "&replicaSet=" + URLEncoder.encode(name, StandardCharsets.UTF_8),
                    String::concat);
        } else if (!"isdbgrid".equals(hello.getString("msg"))) {
            throw new Remote.Trouble("it is a standalone server, which has no change stream. Run it as a replica set.");
        }
    }
}
