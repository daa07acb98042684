package io.headrace.plugins.salesforce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.headrace.engine.io.Documents;
import io.headrace.testkit.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A STAND-IN for a Salesforce org's OAuth, REST and Bulk 2.0 endpoints, with the objects Account and User. It is not
 * Salesforce. Its routes and parameters follow forcedotcom/postman-salesforce-apis, and its answers follow what Salesforce's
 * APIs are documented to give.
 */
final class StandInOrg implements AutoCloseable {
    static final String ID = "00D000000000001AAA";
    static final String SECRET = "right+secret";
    static final Instant EARLIER = Instant.parse("2020-01-01T00:00:00Z");

    private static final String ACCOUNT = """
            {"name":"Account","fields":[
             {"name":"Id","type":"id","length":18}, {"name":"n","type":"int","digits":9}, {"name":"Name","type":"string","length":255},
             {"name":"Revenue","type":"currency","precision":18,"scale":2}, {"name":"Due","type":"date"}, {"name":"Opens","type":"time","length":0},
             {"name":"IsDeleted","type":"boolean"}, {"name":"BillingAddress","type":"address"}, {"name":"SystemModstamp","type":"datetime"},
             {"name":"OwnerId","type":"reference","length":18,"relationshipName":"Owner","referenceTo":["User"]}]}""";
    private static final String USER =
            "{\"name\":\"User\",\"fields\":[{\"name\":\"Email\",\"type\":\"email\",\"length\":128}]}";

    private record Answer(int status, String body, Map<String, String> headers) {
        Answer(int status, String body) {
            this(status, body, Map.of());
        }
    }

    private record Job(List<String> fields, List<Map<String, Object>> rows, AtomicInteger looks) {}

    final List<String> requests = new CopyOnWriteArrayList<>();
    final AtomicInteger logins = new AtomicInteger();
    final AtomicInteger jobsCreated = new AtomicInteger();

    /** Requests that match are answered with {@link #failure}. */
    volatile Predicate<String> failing = request -> false;

    volatile Map.Entry<Integer, String> failure = Map.entry(403, "REQUEST_LIMIT_EXCEEDED");
    volatile String instanceUrl;
    volatile String finalJobState = "JobComplete";
    volatile PublicKey certificate;
    volatile int usedRequests;

    /** Salesforce gives fewer rows than were asked for when the rows are wide. */
    volatile int mostRows = 2000;

    private final List<Map<String, Object>> rows = new CopyOnWriteArrayList<>();
    private final Map<String, Job> jobs = new ConcurrentHashMap<>();
    private final Set<String> tokens = ConcurrentHashMap.newKeySet();
    private final HttpServer server;

    StandInOrg() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::serve);
        server.start();
    }

    int port() {
        return server.getAddress().getPort();
    }

    String address() {
        return "127.0.0.1:" + port();
    }

    static String login(String address) {
        return "url: 'http://" + address + "', clientId: app, clientSecret: " + SECRET;
    }

    static String idOf(int n) {
        return "001%015d".formatted(n);
    }

    /** Adds an Account. Unless the other fields say otherwise, all have the same SystemModstamp. */
    void insert(int n, Object... otherFields) {
        Map<String, Object> row =
                Documents.object("Id", idOf(n), "n", n, "SystemModstamp", EARLIER, "IsDeleted", false);
        row.putAll(Documents.object(otherFields));
        rows.add(row);
    }

    boolean accepts(String token) {
        return token != null && tokens.contains(token);
    }

    void expireTokens() {
        tokens.clear();
    }

    void expireJobs() {
        jobs.clear();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        Answer answer;
        try {
            answer = answer(exchange, new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        } catch (IllegalArgumentException | GeneralSecurityException e) {
            answer = error(400, "MALFORMED_QUERY");
        }
        answer.headers().forEach(exchange.getResponseHeaders()::add);
        exchange.getResponseHeaders().add("Sforce-Limit-Info", "api-usage=" + usedRequests + "/15000");
        exchange.getResponseHeaders().add("Connection", "close");
        byte[] body = answer.body().getBytes(UTF_8);
        exchange.sendResponseHeaders(answer.status(), body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    private Answer answer(HttpExchange exchange, String body) throws GeneralSecurityException {
        String request = exchange.getRequestMethod() + " "
                + exchange.getRequestURI().toString().replace("/services/data/v62.0", "");
        requests.add(request);
        if (failing.test(request)) {
            return failure.getKey() == 307
                    ? new Answer(307, "moved", Map.of("Location", failure.getValue()))
                    : error(failure.getKey(), failure.getValue());
        }
        if (request.equals("POST /services/oauth2/token")) {
            return grant(form(body), "http://" + exchange.getRequestHeaders().getFirst("Host"));
        }
        if (!accepts(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"))
                .replace("Bearer ", ""))) {
            return error(401, "INVALID_SESSION_ID");
        }
        Map<String, String> parameters =
                form(requireNonNullElse(exchange.getRequestURI().getRawQuery(), ""));
        String route = request.replaceFirst("\\?.*", "");
        Job job = jobs.get(route.replaceFirst("GET /jobs/query/(\\w+).*", "$1"));
        if (job != null) {
            return route.endsWith("/results")
                    ? results(job, parameters)
                    : new Answer(
                            200,
                            "{\"state\":\"%s\",\"errorMessage\":\"No luck.\"}"
                                    .formatted(
                                            job.looks().getAndIncrement() == 0 && jobsCreated.get() == 1
                                                    ? "InProgress"
                                                    : finalJobState));
        }
        return switch (route.toLowerCase(Locale.ROOT)) {
            case "get /", "get /jobs/query" -> new Answer(200, "{}");
            case "get /sobjects/account/describe" -> new Answer(200, ACCOUNT);
            case "get /sobjects/user/describe" -> new Answer(200, USER);
            case "get /query", "get /queryall" -> query(new StandInSoql(parameters.get("q")), route.endsWith("All"));
            case "post /jobs/query" -> createJob(Json.parse(body));
            default -> error(404, "NOT_FOUND");
        };
    }

    private Answer grant(Map<String, String> form, String ownUrl) throws GeneralSecurityException {
        boolean isRight = switch (form.get("grant_type")) {
            case "client_credentials" ->
                "app".equals(form.get("client_id")) && SECRET.equals(form.get("client_secret"));
            case "refresh_token" -> "app".equals(form.get("client_id")) && SECRET.equals(form.get("refresh_token"));
            case "urn:ietf:params:oauth:grant-type:jwt-bearer" ->
                isSigned(form.get("assertion").split("\\.", -1));
            default -> false;
        };
        if (!isRight) { // It quotes the request, to show that the source does not pass secrets on.
            return new Answer(
                    400, Documents.write(Map.of("error", "invalid_grant", "error_description", form.toString())));
        }
        String token = ID + "!token" + logins.incrementAndGet();
        tokens.add(token);
        return new Answer(
                200,
                Documents.write(Map.of(
                        "access_token",
                        token,
                        "instance_url",
                        requireNonNullElse(instanceUrl, ownUrl),
                        "id",
                        ownUrl + "/id/" + ID + "/005000000000001AAA")));
    }

    private boolean isSigned(String[] jwt) throws GeneralSecurityException {
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initVerify(certificate);
        signature.update((jwt[0] + "." + jwt[1]).getBytes(UTF_8));
        JsonNode claims = Json.parse(new String(Base64.getUrlDecoder().decode(jwt[1]), UTF_8));
        return signature.verify(Base64.getUrlDecoder().decode(jwt[2]))
                && claims.get("iss").asText().equals("app")
                && claims.get("sub").asText().equals("reader@example.com")
                && claims.get("aud").asText().equals("https://login.salesforce.com")
                && claims.get("exp").asLong() > Instant.now().getEpochSecond();
    }

    private List<Map<String, Object>> select(StandInSoql soql, boolean withDeleted) {
        return soql.run(rows.stream()
                .filter(row -> withDeleted || row.get("IsDeleted").equals(false))
                .toList());
    }

    private Answer query(StandInSoql soql, boolean withDeleted) {
        List<Map<String, Object>> found = select(soql, withDeleted);
        String records = found.stream()
                .limit(mostRows)
                .map(row -> soql.fields.stream()
                        .map(field -> member(field, row.get(field)))
                        .collect(Collectors.joining(",", "{\"attributes\":{\"type\":\"Account\"},", "}")))
                .collect(Collectors.joining(","));
        return new Answer(
                200,
                "{\"totalSize\":%d,\"done\":%b,%s\"records\":[%s]}"
                        .formatted(
                                found.size(),
                                found.size() <= mostRows,
                                found.size() <= mostRows
                                        ? ""
                                        : "\"nextRecordsUrl\":\"/services/data/v62.0/query/expired-1\",",
                                records));
    }

    private static String member(String field, Object value) {
        String[] steps = field.split("\\.", 2);
        return "\"" + steps[0] + "\":"
                + (value == null
                        ? "null"
                        : steps.length > 1
                                ? "{" + member(steps[1], value) + "}"
                                : Documents.write(
                                        value instanceof Instant
                                                ? value.toString().replace("Z", ".000+0000")
                                                : value));
    }

    private Answer createJob(JsonNode request) {
        String id = createJob(
                request.get("query").asText(), request.get("operation").asText().equals("queryAll"));
        return new Answer(200, "{\"id\":\"" + id + "\",\"state\":\"UploadComplete\"}");
    }

    /** Returns the job's id. */
    String createJob(String query, boolean withDeleted) {
        StandInSoql soql = new StandInSoql(query);
        String id = "750%015d".formatted(jobsCreated.incrementAndGet());
        jobs.put(id, new Job(soql.fields, select(soql, withDeleted), new AtomicInteger()));
        return id;
    }

    private static Answer results(Job job, Map<String, String> parameters) {
        int from = Integer.parseInt(parameters.getOrDefault("locator", "at+0").substring("at+".length()));
        int to = Math.min(job.rows().size(), from + Integer.parseInt(parameters.get("maxRecords")));
        String csv = Stream.concat(
                        Stream.of(job.fields().stream().map(StandInOrg::cell)),
                        job.rows().subList(from, to).stream()
                                .map(row -> job.fields().stream().map(row::get).map(StandInOrg::cell)))
                .map(cells -> cells.collect(Collectors.joining(",", "", "\n")))
                .collect(Collectors.joining());
        return new Answer(
                200,
                csv,
                Map.of(
                        "Sforce-Locator",
                        to == job.rows().size() ? "null" : "at+" + to,
                        "Sforce-NumberOfRecords",
                        "" + (to - from)));
    }

    private static String cell(Object value) {
        String text = value instanceof Instant ? value.toString().replace("Z", ".000Z") : Objects.toString(value, "");
        return '"' + text.replace("\"", "\"\"") + '"';
    }

    private static Answer error(int status, String code) {
        return new Answer(status, "[{\"message\":\"Refused by the stand-in.\",\"errorCode\":\"" + code + "\"}]");
    }

    private static Map<String, String> form(String encoded) {
        return Stream.of(encoded.split("&", -1))
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8)));
    }
}
