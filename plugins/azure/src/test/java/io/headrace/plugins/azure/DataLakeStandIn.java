package io.headrace.plugins.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.headrace.engine.io.Documents;
import io.headrace.rig.Shelf;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A stand-in for an account with a hierarchical namespace, since Azurite lacks the Data Lake API. Its replies are written
 * from Azure's REST reference for Path List, Create, Get Properties and the Blob operations. It checks no signature.
 */
final class DataLakeStandIn implements Shelf {
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Stored(byte[] bytes, String tag, String modified) {}

    private static final String KEY = "b3Blbi1zZXNhbWU=";
    private static final String ROOT = "/till/lake";

    final Set<String> directories = ConcurrentHashMap.newKeySet();
    private final Map<String, Stored> files = new ConcurrentSkipListMap<>();
    private final AtomicInteger writes = new AtomicInteger();
    private HttpServer server;

    @Override
    public Relay open(String name) throws IOException {
        directories.add("in");
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                answer(exchange);
            }
        });
        server.start();
        return new Relay(server.getAddress().getPort());
    }

    void stop() {
        server.stop(0);
    }

    @Override
    public String keys(String address) {
        return "type: azure-blob, dataLake: true, container: lake, connectionString: 'AccountName=till;AccountKey=%s;BlobEndpoint=http://%s/till'"
                .formatted(KEY, address);
    }

    @Override
    public Map<String, String> mistakes(String keys) {
        return Map.of(
                keys.replace("container: lake", "container: lost"), "/till/lost: it does not exist",
                keys.replace("path: in", "path: lost"), "the directory lost/ does not exist");
    }

    @Override
    public void put(String path, byte[] bytes) {
        addDirectories(path.substring(0, path.lastIndexOf('/') + 1));
        files.put(
                path,
                new Stored(
                        bytes,
                        "0x8D" + writes.incrementAndGet(),
                        DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
                                .format(ZonedDateTime.now(ZoneOffset.UTC))));
    }

    @Override
    public byte[] get(String path) {
        return files.get(path).bytes();
    }

    @Override
    public void delete(String path) {
        files.remove(path);
    }

    @Override
    public List<String> paths() {
        return List.copyOf(files.keySet());
    }

    @Override
    public Map<String, String> attributes(String path) {
        return Map.of("Name", path, "owner", "ada", "group", "staff", "permissions", "0640", "isDirectory", "false");
    }

    private void answer(HttpExchange call) throws IOException {
        String query = URLDecoder.decode(requireNonNullElse(call.getRequestURI().getRawQuery(), ""), UTF_8);
        String path = call.getRequestURI().getPath().replaceFirst("^" + ROOT + "/?", "");
        String renamed = call.getRequestHeaders().getFirst("x-ms-rename-source");
        Stored file = files.get(path);
        if (!call.getRequestURI().getPath().startsWith(ROOT)) {
            refuse(call, 404, "FilesystemNotFound");
        } else if (query.contains("resource=filesystem")) {
            list(call, query);
        } else if (query.contains("resource=directory")) {
            boolean isNew = addDirectories(path + "/");
            refuseOrSend(call, isNew, 409, "PathAlreadyExists", 201);
        } else if (renamed != null) {
            rename(call, URLDecoder.decode(renamed, UTF_8).replaceFirst("^/lake/", ""), path);
        } else if (file == null) {
            refuse(call, 404, "BlobNotFound");
        } else if (!matches(call, "If-Match", file)) {
            refuse(call, 412, "ConditionNotMet");
        } else if (call.getRequestMethod().equals("DELETE")) {
            files.remove(path);
            call.sendResponseHeaders(202, -1);
        } else {
            describe(call, file, query.contains("action=getAccessControl"));
        }
    }

    /** Gives two paths on each page, so that every listing of more has to follow its continuation. */
    private void list(HttpExchange call, String query) throws IOException {
        Map<String, String> asked = Stream.of(query.split("&"))
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        String directory = asked.getOrDefault("directory", "");
        if (!directory.isEmpty() && !directories.contains(directory)) {
            refuse(call, 404, "PathNotFound");
            return;
        }
        String prefix = directory.isEmpty() ? "" : directory + "/";
        String after = new String(HexFormat.of().parseHex(asked.getOrDefault("continuation", "")), UTF_8);
        Map<String, Stored> now = new HashMap<>(files);
        List<String> page = Stream.concat(now.keySet().stream(), directories.stream())
                .filter(name -> name.startsWith(prefix) && name.compareTo(after) > 0)
                .filter(name -> asked.get("recursive").equals("true") || name.indexOf('/', prefix.length()) < 0)
                .sorted()
                .limit(2)
                .toList();
        if (page.size() == 2) {
            call.getResponseHeaders()
                    .set(
                            "x-ms-continuation",
                            HexFormat.of().formatHex(page.get(1).getBytes(UTF_8)));
        }
        List<Map<String, Object>> paths = page.stream()
                .map(name -> now.containsKey(name)
                        ? Documents.object(
                                "name",
                                name,
                                "contentLength",
                                "" + now.get(name).bytes().length,
                                "etag",
                                now.get(name).tag(),
                                "lastModified",
                                now.get(name).modified())
                        : Documents.object(
                                "name",
                                name,
                                "isDirectory",
                                "true",
                                "contentLength",
                                "0",
                                "etag",
                                "0x1",
                                "lastModified",
                                "Thu, 01 Jan 2026 00:00:00 GMT"))
                .toList();
        call.getResponseHeaders().set("Content-Type", "application/json;charset=utf-8");
        send(call, Documents.write(Map.of("paths", paths)).getBytes(UTF_8));
    }

    private void rename(HttpExchange call, String from, String to) throws IOException {
        Stored file = files.get(from);
        if (file == null) {
            refuse(call, 404, "SourcePathNotFound");
        } else if (!matches(call, "x-ms-source-if-match", file)) {
            refuse(call, 412, "SourceConditionNotMet");
        } else {
            boolean hasParent = !to.contains("/") || directories.contains(to.substring(0, to.lastIndexOf('/')));
            if (hasParent) {
                files.put(to, files.remove(from));
            }
            refuseOrSend(call, hasParent, 404, "RenameDestinationParentPathNotFound", 201);
        }
    }

    private static void describe(HttpExchange call, Stored file, boolean isAccessControl) throws IOException {
        Map<String, String> headers = isAccessControl
                ? Map.of(
                        "x-ms-owner",
                        "ada",
                        "x-ms-group",
                        "staff",
                        "x-ms-permissions",
                        "rw-r-----",
                        "x-ms-acl",
                        "user::rw-,group::r--,other::---")
                : Map.of(
                        "ETag",
                        "\"" + file.tag() + "\"",
                        "Last-Modified",
                        file.modified(),
                        "x-ms-blob-type",
                        "BlockBlob",
                        "Content-Length",
                        "" + file.bytes().length);
        headers.forEach(call.getResponseHeaders()::set);
        send(call, call.getRequestMethod().equals("GET") ? file.bytes() : new byte[0]);
    }

    private boolean addDirectories(String folder) {
        boolean isNew = false;
        for (int slash = folder.indexOf('/'); slash >= 0; slash = folder.indexOf('/', slash + 1)) {
            isNew = directories.add(folder.substring(0, slash));
        }
        return isNew;
    }

    private static boolean matches(HttpExchange call, String header, Stored file) {
        String wanted = call.getRequestHeaders().getFirst(header);
        return wanted == null || wanted.replace("\"", "").equals(file.tag());
    }

    private static void refuseOrSend(HttpExchange call, boolean hasWorked, int refusal, String code, int status)
            throws IOException {
        if (hasWorked) {
            call.sendResponseHeaders(status, -1);
        } else {
            refuse(call, refusal, code);
        }
    }

    private static void refuse(HttpExchange call, int status, String code) throws IOException {
        call.getResponseHeaders().set("x-ms-error-code", code);
        call.sendResponseHeaders(status, -1);
    }

    private static void send(HttpExchange call, byte[] body) throws IOException {
        call.sendResponseHeaders(200, body.length == 0 ? -1 : body.length);
        call.getResponseBody().write(body);
    }
}
