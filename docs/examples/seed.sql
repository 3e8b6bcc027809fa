DROP SCHEMA public CASCADE;
CREATE SCHEMA public;
CREATE TABLE customers (id serial PRIMARY KEY, name text NOT NULL, joined date, is_active boolean);
CREATE TABLE orders (id serial PRIMARY KEY, customer_id integer REFERENCES customers, item text, total numeric(8, 2));
INSERT INTO customers (name, joined, is_active) VALUES ('Alpha Ltd', '2020-01-15', true), ('Beta & Sons', NULL, false);
INSERT INTO orders (customer_id, item, total) VALUES (1, 'apples', 12.50), (1, 'pears', 3.25), (2, 'crème', 100);
CREATE INDEX orders_by_customer ON orders (customer_id);
CREATE VIEW spending AS SELECT customer_id, sum(total) AS total FROM orders GROUP BY customer_id;
