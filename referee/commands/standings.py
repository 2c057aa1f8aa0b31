def show(results, folder):
    for b in results.bots: print(b.name, b.net, b.raw, b.adjusted, b.faults, b.first_faults, b.answer_ms)
    print(results.hands, results.seconds)
