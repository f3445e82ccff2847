module example.com/research

go 1.26.0
