package io.headrace.rig;

import io.headrace.testkit.Relay;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** SeaweedFS, as an Iceberg REST catalog with S3 storage. One server serves all tests of a JVM. */
public record Seaweed(int catalogPort, int s3Port) {
    private static final String SECRET = "secret-of-the-lake";

    private static final Supplier<Seaweed> SERVER = Daemon.once(() -> {
        Daemon daemon = new Daemon();
        int s3Port = Relay.freePort();
        int masterPort = Relay.freePort();
        int masterGrpcPort = Relay.freePort();
        daemon.environment.put("HOME", daemon.folder.toString());
        daemon.write("s3.json", """
                {"identities": [{"name": "admin", "credentials": [{"accessKey": "lake", "secretKey": "%s"}], "actions": ["Admin", "Read", "Write", "List"]}]}""".formatted(SECRET));
        List<String> command = new ArrayList<>(List.of(
                "weed",
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=100",
                "-master.port=" + masterPort,
                "-master.port.grpc=" + masterGrpcPort,
                "-s3",
                "-s3.config=s3.json",
                "-s3.port=" + s3Port,
                "-s3.port.iceberg=" + daemon.port,
                "-filer.localSocket=filer.sock",
                "-s3.localSocket=s3.sock"));
        Stream.of("volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc")
                .forEach(port -> command.add("-" + port + "=" + Relay.freePort()));
        daemon.start(command.toArray(String[]::new));
        daemon.run(
                "sh",
                "-c",
                "printf 's3tables.bucket -create -name tables -account admin\\ns3.bucket.create -name plain\\n' | weed shell -master=127.0.0.1:"
                        + masterPort + "." + masterGrpcPort);
        return new Seaweed(daemon.port, s3Port);
    });

    public static Seaweed server() {
        Lake.python();
        return SERVER.get();
    }

    /** Its REST catalog, which the target is to reach at this address. */
    public Lake rest(String address) {
        return lake(
                "catalog: 'http://" + address + "', warehouse: 's3://tables', catalogProperties: {prefix: tables}",
                Map.of("uri", "http://127.0.0.1:" + catalogPort, "prefix", "tables"));
    }

    public Lake rest() {
        return rest("127.0.0.1:" + catalogPort);
    }

    /** A warehouse in a plain bucket, with a SQLite catalog in this file. */
    public Lake bucket(Path catalog) {
        return lake(
                "catalog: 'jdbc:sqlite:" + catalog + "', warehouse: 's3://plain/lake'",
                Map.of("uri", "sqlite:///" + catalog));
    }

    private Lake lake(String keys, Map<String, String> catalog) {
        String endpoint = "http://127.0.0.1:" + s3Port;
        Map<String, String> properties = new TreeMap<>(catalog);
        properties.putAll(Map.of(
                "s3.endpoint",
                endpoint,
                "s3.region",
                "us-east-1",
                "s3.access-key-id",
                "lake",
                "s3.secret-access-key",
                SECRET));
        return new Lake(
                "type: iceberg, " + keys + ", endpoint: '" + endpoint + "', accessKey: lake, secretKey: " + SECRET,
                properties);
    }
}
