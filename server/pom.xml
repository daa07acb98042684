<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.headrace</groupId>
    <artifactId>headrace-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>headrace-server</artifactId>
  <description>A whole server without its command line: config loading, wiring, the admin API and the console.</description>

  <dependencies>
    <dependency>
      <groupId>io.headrace</groupId>
      <artifactId>headrace-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headrace</groupId>
      <artifactId>headrace-storage</artifactId>
    </dependency>
    <dependency>
      <groupId>io.headrace</groupId>
      <artifactId>headrace-ingest</artifactId>
    </dependency>
    <dependency>
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
    </dependency>
  </dependencies>
</project>
