<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.headrace</groupId>
    <artifactId>headrace-debezium-connectors</artifactId>
    <version>0.1.0</version>
    <relativePath>../debezium/connectors.xml</relativePath>
  </parent>
  <artifactId>headrace-debezium-mongodb</artifactId>
  <packaging>pom</packaging>
  <description>Debezium's connector for MongoDB.</description>

  <dependencies>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-mongodb</artifactId>
      <version>${debezium.version}</version>
    </dependency>
  </dependencies>
</project>
